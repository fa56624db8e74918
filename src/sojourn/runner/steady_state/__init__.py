"""Chooses the warm-up and the length of a run that has no end of its own."""
