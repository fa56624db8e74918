"""Where replications execute, and where finished ones are kept."""
