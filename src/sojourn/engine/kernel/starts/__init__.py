"""Which waiting job starts, when, and on which server."""
