"""Many replications, and where they execute."""
