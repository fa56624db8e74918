"""Jobs that are split, assembled, already waiting at time 0, or moved from one line to another."""
