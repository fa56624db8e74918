"""`solve`: a model in, exact steady-state values out."""
