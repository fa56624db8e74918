"""Ways to write, and to check, a hand-worked model of who starts when."""

from engine.rules.by_hand import served

import sojourn
from support import model


def calls(stations, rest="", priorities=None, **times):
    """A model with a class and a source for each keyword, which gives its times.

    Its jobs go to the station A, or to the one that is named before the times.
    """
    classes = {name: {"priority": (priorities or {}).get(name, 0)} for name in times}
    sources = {}
    for name, own in times.items():
        to, own = own if isinstance(own, tuple) else ("A", own)
        sources[f"In_{name}"] = {"times": own, "class": name, "to": to}
    if not stations.startswith("{"):
        stations = f"{{A: {{{stations}}}}}"
    return f"classes: {classes}\nsources: {sources}\nstations: {stations}\n{rest}\n"


def assert_starts(text, expected):
    """Each start, as in "4 #2", or "4 #2 Back" at a named server, with commas between them."""
    seen = []
    loaded = model(text)
    sojourn.Simulation(loaded, seed=1, watch=seen.append).run()
    starts = [each for each in seen if each.kind == "start"]
    lines = [line.split() for line in expected.split(",")]
    told = [[f"{each.time:g}", each.job, each.server.split("#")[0]] for each in starts]
    told = [own[: max(map(len, lines))] for own in told]
    assert told == lines, told


def assert_visits(text, expected, station="A"):
    """The start and the departure of each visit, in order of arrival."""
    visits = served(text, station)
    assert visits == expected, visits
