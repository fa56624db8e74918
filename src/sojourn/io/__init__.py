"""Reading a table, and writing a file safely."""
