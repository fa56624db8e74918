"""`sweep`: a model and a grid in, estimates at every point out."""
