import pytest

from browser import chromium, tab  # noqa: F401


@pytest.fixture
def every_rule(monkeypatch):
    """Lets a model be planned although the engine can't run all of it."""
    monkeypatch.setattr("sojourn.model.planning.not_yet.NOT_YET", set())
