"""What a replication can write down about itself as it runs."""
