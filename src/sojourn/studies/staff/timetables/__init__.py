"""Making timetables, simulating them, and improving them."""
