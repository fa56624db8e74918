"""From an interval report to a model of its calls and agents."""
