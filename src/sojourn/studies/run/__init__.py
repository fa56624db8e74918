"""`run`: a model in, estimates with intervals out."""
