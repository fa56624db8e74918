"""The fitted model against its log."""
