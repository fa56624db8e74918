"""Making timetables, judging them, and improving them."""
