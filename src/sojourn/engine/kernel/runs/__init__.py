"""Running replications: the window that is measured, the loop, and the reset between two."""
