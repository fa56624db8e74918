"""Moved."""

from sojourn.formats.yaml.reading import parse_yaml

__all__ = ["parse_yaml"]
