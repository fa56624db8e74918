"""Builds what decides which job starts, when, and on what."""
