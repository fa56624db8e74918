"""Moved."""

from sojourn.formats.yaml.editor import Document, at

__all__ = ["Document", "at"]
