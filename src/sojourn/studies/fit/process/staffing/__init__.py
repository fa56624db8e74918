"""Who does the work: the teams, their hours and numbers, and the order in which they take jobs."""
