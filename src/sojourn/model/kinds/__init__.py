"""The kinds of value that keys take: how each is checked as written, and read into a plan."""
