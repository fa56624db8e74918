"""Starting from data: a file is chosen, its columns are confirmed, and a model is fitted."""
