"""What is measured: subjects, metrics and their addresses."""
