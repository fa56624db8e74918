"""How one station works: its servers, its queue, and who gives up."""
