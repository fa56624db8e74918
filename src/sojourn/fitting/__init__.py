"""From an event log to a model that runs."""
