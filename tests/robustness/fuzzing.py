"""What every fuzz test demands of an input: a model that can be used, or a proper message."""

import contextlib
import itertools
import json
import math

from hypothesis import HealthCheck, settings
from robustness.effort import EFFORT

import sojourn
from sojourn.formats.model_file import from_text, to_text
from sojourn.model.changes import changed
from sojourn.model.planning.validation import validate
from sojourn.studies.check.page import CheckPage

MOST_POLLS = 20  # the engine gives one every few thousand events
MOST_SERVERS_RUN = 2_000


def fuzz(examples):
    return settings(
        max_examples=examples * EFFORT,
        derandomize=EFFORT == 1,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


class _LongEnough(Exception):
    pass


def _run_briefly(network, plan):
    polls = itertools.count()

    def progress(stage, done, total):
        if next(polls) > MOST_POLLS:
            raise _LongEnough

    sizes = ((station.copies or 1, station.most_servers) for station in plan.parts.stations)
    if (
        sum(copies * (servers if servers < math.inf else 1) for copies, servers in sizes)
        > MOST_SERVERS_RUN
    ):
        return
    ending = {"until": plan.horizon.warmup + 20} if plan.is_steady_state else {}
    with contextlib.suppress(_LongEnough):
        result = sojourn.run(
            network, seed=1, jobs=1, replications=2, max_jobs=5_000, progress=progress, **ending
        )
        json.dumps(result.data(), allow_nan=False)
        assert list(result.page(everything=True).brief())


def assert_model_or_message(read, name):
    """`read` loads the input, which messages call `name`. Returns whether it was a model."""
    try:
        network = read()
        plan = validate(network)
    except sojourn.SojournError as error:
        assert str(error).startswith(name)
        _assert_proper(error)
        return False
    assert from_text(to_text(network)) == network
    for use in (
        lambda: list(CheckPage(plan).brief()),
        lambda: [validate(changed(network, changes)) for changes in network.scenarios.values()],
        lambda: sojourn.solve(network),
        lambda: _run_briefly(network, plan),
    ):
        try:
            use()
        except sojourn.SojournError as error:
            _assert_proper(error)
    return True


def _assert_proper(error):
    assert error.cause.rstrip(")").endswith((".", "?")), str(error)


def assert_text_is_model_or_message(text):
    return assert_model_or_message(lambda: from_text(text, "m.yaml"), "m.yaml")
