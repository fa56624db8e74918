"""Models and results as people read them."""
