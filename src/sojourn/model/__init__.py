"""What the user describes, and its validation. Nothing here holds the state of a run."""
