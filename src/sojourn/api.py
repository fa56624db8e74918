"""The public library: what `import sojourn` offers, besides the expression functions in `model/shorthand.py`."""

from sojourn.engine.live import JobView, NetworkView, NodeView
from sojourn.engine.records import Event, EventKind, Happening
from sojourn.errors import InputError, NoAnswerError, SojournError
from sojourn.experiments.comparing import compare
from sojourn.experiments.criteria import MaxArrivals, MaxDepartures, MaxTime
from sojourn.experiments.optimizing.command import optimize
from sojourn.experiments.optimizing.result import Optimum
from sojourn.experiments.running import Interrupted, run
from sojourn.experiments.simulation import Simulation
from sojourn.experiments.solving import Solution, solve
from sojourn.experiments.staffing.command import staff
from sojourn.experiments.staffing.result import Staffing
from sojourn.experiments.sweeping import sweep
from sojourn.experiments.visits import visits
from sojourn.fitting.entry import fit
from sojourn.fitting.findings import Fit
from sojourn.formats.examples import example
from sojourn.formats.model_file import load
from sojourn.formats.model_saving import save
from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.model.nodes import Batch, Breakdown, Connection, JobClass, Join, Server, Source, Station, Step, Visit
from sojourn.model.settings import RunSettings, Stop
from sojourn.results.comparison import Comparison
from sojourn.results.intervals import Estimate
from sojourn.results.pairing import Difference
from sojourn.results.result import Result
from sojourn.results.sweep import Sweep
from sojourn.theory.assumptions import NoExactMethodError
from sojourn.views.story import trace

__all__ = [
    "Batch",
    "Breakdown",
    "Comparison",
    "Connection",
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
    "Result",
    "RunSettings",
    "Server",
    "Simulation",
    "SojournError",
    "Solution",
    "Source",
    "Staffing",
    "Station",
    "Step",
    "Stop",
    "Sweep",
    "Visit",
    "changed",
    "compare",
    "example",
    "fit",
    "load",
    "optimize",
    "run",
    "save",
    "solve",
    "staff",
    "sweep",
    "trace",
    "visits",
]
