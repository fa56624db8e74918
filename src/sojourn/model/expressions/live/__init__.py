"""Expressions that are worked out during a run, from the job, the state and the clock."""
