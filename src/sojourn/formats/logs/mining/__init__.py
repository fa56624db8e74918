"""Event logs as process-mining tools write them."""
