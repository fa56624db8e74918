"""What each of a log's columns holds, as its header and its values show."""
