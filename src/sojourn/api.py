"""The public library: what `import sojourn` offers, besides the functions of expressions."""

from collections.abc import Iterable
from typing import Any

from sojourn.engine.live import NetworkView, NodeView
from sojourn.engine.records import Event, EventKind, Happening
from sojourn.engine.views import JobView
from sojourn.errors import InputError, NoAnswerError, SojournError
from sojourn.formats.examples import example
from sojourn.formats.model_file import load
from sojourn.formats.model_saving import save
from sojourn.model.changes import changed
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Expression
from sojourn.model.joins import Join
from sojourn.model.key_groups import Branch, JobClass, Step, Timeout, Visit
from sojourn.model.keys import ONE_OF
from sojourn.model.network import Network
from sojourn.model.nodes import Connection, Source, Station
from sojourn.model.pools import PoolKeys as Pool
from sojourn.model.rule_keys import Control, CustomMeasure
from sojourn.model.settings import RunSettings, Stop
from sojourn.model.station_groups import Batch, Breakdown, Server, Skill, Slots
from sojourn.runner.interruption import Interrupted
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.pairing import Difference
from sojourn.studies.compare.record import Comparison
from sojourn.studies.compare.search import compare
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.search import fit
from sojourn.studies.optimize.record import Optimum
from sojourn.studies.optimize.search import optimize
from sojourn.studies.run.record import Result
from sojourn.studies.run.search import run
from sojourn.studies.solve.record import Solution
from sojourn.studies.solve.search import solve
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.search import staff
from sojourn.studies.sweep.record import Sweep
from sojourn.studies.sweep.search import sweep
from sojourn.studies.trace.criteria import MaxArrivals, MaxDepartures, MaxTime
from sojourn.studies.trace.simulation import Simulation
from sojourn.studies.trace.story import trace
from sojourn.studies.trace.visits import visits
from sojourn.theory.exact.assumptions import NoExactMethodError

__all__ = [
    "Batch",
    "Branch",
    "Breakdown",
    "Comparison",
    "Connection",
    "Control",
    "CustomMeasure",
    "Difference",
    "Estimate",
    "Event",
    "EventKind",
    "Fit",
    "Happening",
    "InputError",
    "Interrupted",
    "JobClass",
    "JobView",
    "Join",
    "MaxArrivals",
    "MaxDepartures",
    "MaxTime",
    "Network",
    "NetworkView",
    "NoAnswerError",
    "NoExactMethodError",
    "NodeView",
    "Optimum",
    "Pool",
    "Result",
    "RunSettings",
    "Server",
    "Simulation",
    "Skill",
    "Slots",
    "SojournError",
    "Solution",
    "Source",
    "Staffing",
    "Station",
    "Step",
    "Stop",
    "Sweep",
    "Timeout",
    "Visit",
    "changed",
    "compare",
    "example",
    "fit",
    "least",
    "load",
    "one_of",
    "optimize",
    "ps",
    "run",
    "save",
    "solve",
    "staff",
    "sweep",
    "trace",
    "visits",
]


def least(ranking: Any) -> Expression:
    """For `choose`, `discipline` or `pick`: the candidate with the smallest value goes first.

    `ranking` is a live expression, or a function `f(job, network)`.
    """
    return Call("least", (expression(ranking),), ())


def ps(*, limit: Any = None, weight: Any = None) -> Expression:
    """For `discipline`: processor sharing among at most `limit` jobs, in proportion to `weight`.

    `weight` is a live expression, or a function `f(job, network)`.
    """
    given = {"limit": limit, "weight": weight}
    arguments = [(name, expression(value)) for name, value in given.items() if value is not None]
    return Call("ps", (), tuple(arguments))


def one_of(*pools: str | Iterable[str]) -> dict[str, list[str]]:
    """For `uses`, `acquire` or `release`: one unit of the first of these pools that has one."""
    lists = ([each] if isinstance(each, str) else each for each in pools)
    return {ONE_OF: [name for names in lists for name in names]}


def _sketch(network: Network) -> Any:
    from sojourn.render.sketch import sketch

    return sketch(network)


# The model lies below the code that draws it, so it is told here how it is drawn.
Network.drawn_by = _sketch
