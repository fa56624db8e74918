"""An event log's rows as visits to stations."""
