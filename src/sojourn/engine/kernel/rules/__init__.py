"""What rules are made of: arithmetic, readings of the run, and their hooks in a visit."""
