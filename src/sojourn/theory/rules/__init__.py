"""What can be known of a rule before the run: the span of its values, and of its mean."""
