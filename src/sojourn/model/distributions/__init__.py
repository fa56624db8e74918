"""Random inputs: each gives samples in blocks, and knows its own moments."""
