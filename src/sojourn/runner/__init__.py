"""Many replications: how many, how long, and where they execute."""
