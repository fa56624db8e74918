"""Builds assemblies, backlogs, jockeying, and stations under processor sharing."""
