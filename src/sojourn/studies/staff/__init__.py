"""`staff`: the timetable with the fewest hours that meets a requirement in every interval."""
