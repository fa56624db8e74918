from browser import chromium, firefox, tab  # noqa: F401
