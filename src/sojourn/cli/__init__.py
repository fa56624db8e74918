"""The command line: it asks and shows, and holds no modelling or statistics."""
