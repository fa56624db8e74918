"""What `optimize` and `staff` share: objectives and requirements."""
