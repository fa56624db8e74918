"""What each command's JSON must hold for a report to be drawn from it. Keys that no report reads are ignored."""
