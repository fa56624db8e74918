"""Until its users have moved."""

from sojourn.engine.kernel.runs.window import COOL_DOWN_WINDOWS

__all__ = ["COOL_DOWN_WINDOWS"]
