"""One replication: (plan, seed, index) -> tallies. No files, printing or globals."""
