"""`optimize`: the best setting that meets every requirement."""
