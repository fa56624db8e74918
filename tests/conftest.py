from browser import chromium, tab  # noqa: F401
