"""Replications: (plan, seed, index) to tallies. No files, printing or globals."""
