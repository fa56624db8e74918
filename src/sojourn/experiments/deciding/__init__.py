"""What `optimize` and `staff` share: formulas of metrics, requirements, and replications added on demand."""
