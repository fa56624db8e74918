"""What a few servers more, or fewer, in each interval do, and how that is measured."""
