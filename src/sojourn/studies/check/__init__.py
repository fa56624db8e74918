"""`check`: a model in words, and its loads, before any run."""
