"""Distributions for the times that a log shows."""
