"""Files to models, and results to files."""
