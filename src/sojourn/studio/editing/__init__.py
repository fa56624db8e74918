"""Changes to the text of a model, and the files that it is kept in."""
