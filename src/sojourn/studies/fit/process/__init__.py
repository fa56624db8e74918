"""How cases move from one station to the next."""
