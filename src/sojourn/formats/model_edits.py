"""Moved."""

from sojourn.formats.model_saving import edited_text

__all__ = ["edited_text"]
