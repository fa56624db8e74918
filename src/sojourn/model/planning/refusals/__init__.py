"""Combinations of keys that have no sensible meaning. The reference lists the same ones."""
