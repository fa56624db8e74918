"""Each part of a model, estimated from a log."""
