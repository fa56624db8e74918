"""`staff`: the timetable with the fewest server-hours that meets a requirement in every interval."""
