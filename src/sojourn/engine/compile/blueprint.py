"""Until its users have moved."""

from sojourn.engine.compile.scaled_plan import ScaledPlan

Blueprint = ScaledPlan
