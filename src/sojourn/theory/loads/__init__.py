"""The work offered to each station and pool, against what it can do."""
