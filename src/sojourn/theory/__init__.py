"""What can be known about a model without running it: loads, and exact steady-state values."""
