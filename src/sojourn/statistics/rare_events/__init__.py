"""Widens intervals to allow for what a run was too short to meet."""
