"""The clock, the events, the jobs and the tallies."""
