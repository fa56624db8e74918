"""From a network as written to a plan, in which every value and name is known."""
