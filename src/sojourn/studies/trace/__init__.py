"""One replication, stepped through, told in words, or logged."""
