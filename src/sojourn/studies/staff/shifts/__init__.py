"""The shifts that people may work: from what a planner types to the columns of a cover."""
