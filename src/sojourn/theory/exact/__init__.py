"""Steady-state figures that theory gives exactly."""
