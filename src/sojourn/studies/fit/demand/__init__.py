"""When jobs arrive, and what they bring."""
