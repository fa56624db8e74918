"""Until its users have moved."""

from sojourn.engine.compile.context import Histograms

__all__ = ["Histograms"]
