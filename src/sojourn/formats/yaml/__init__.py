"""YAML as Sojourn uses it: read with the line of each key, written afresh, or edited in place."""
