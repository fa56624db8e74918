"""`compare`: scenarios in, their differences from a baseline out."""
