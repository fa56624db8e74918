"""One folder for each question that can be put to a model."""
