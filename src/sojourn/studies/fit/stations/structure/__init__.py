"""How a station works, found by replaying its own jobs through candidates."""
