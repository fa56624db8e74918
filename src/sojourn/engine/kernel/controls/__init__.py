"""What follows the state of a run: controls, and the levels, speeds and rates that rules set."""
