"""The studio: a local page for building a model, running it and watching it."""
