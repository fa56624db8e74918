"""The user's own measures."""

import numpy as np
from interval_rows.case import Case, desk, short, thirty
from scipy import stats

import sojourn
from sojourn import Network, Source, Station, exponential


def measured(title, model, **measures):
    """Each measure is its keys, and the true value of each of its figures by suffix."""
    truths = {}
    for name, (keys, own) in measures.items():
        model.measures[name] = sojourn.CustomMeasure(**keys)
        truths |= {f"system.{name}{suffix}": truth for suffix, truth in own.items()}
    return Case(title, model, truths, seeds=200)


def common_measures():
    """In M/M/1 the response is exponential, and the number of jobs is geometric."""
    slack = {"": 1 - 1 / 0.3, "_p50": 1 - np.log(2) / 0.3}
    case = measured(
        "Measures of M/M/1, load 0.7",
        desk(0.7),
        slack=({"per_job": "1 - job.age", "at": "exit"}, slack),
        kept=({"per_job": "job.waited > 2", "at": "Desk"}, {"": 0.7 * np.exp(-0.6)}),
        crowded=({"over_time": "Desk.jobs > 3"}, {"": 0.7**4}),
        room=({"over_time": "3 - Desk.jobs"}, {"": 3 - 0.7 / 0.3}),
    )
    return short(case)


def rare_measures():
    case = measured(
        "Rare measures of M/M/1, load 0.5",
        desk(0.5),
        late=({"per_job": "job.age > 14", "at": "exit"}, {"": np.exp(-7)}),
        lateness=({"per_job": "max(0, job.age - 16)", "at": "exit"}, {"": 2 * np.exp(-8)}),
        full=({"over_time": "Desk.jobs > 11"}, {"": 0.5**12}),
        has_room=({"over_time": "Desk.jobs <= 13"}, {"": 1 - 0.5**14}),
    )
    return short(case)


def measures_per_run():
    """The makespan of 20 exponential jobs is an Erlang time."""
    law, end = stats.gamma(20), "system.last_event_time"
    source = Source("In", times=[0], batch=20, to="Desk")
    case = measured(
        "Measures of a makespan",
        Network(source, Station("Desk", service=exponential(mean=1))),
        overtime=({"per_run": f"{end} > 24"}, {"": law.sf(24)}),
        # Not first: control variates make its mean exact, which leaves no error for the width.
        margin=({"per_run": f"20.5 - {end}"}, {"": 0.5, "_p90": 20.5 - law.ppf(0.1)}),
        very_late=({"per_run": f"{end} > 30"}, {"": law.sf(30)}),
        excess=({"per_run": f"max(0, {end} - 27)"}, {"": law.expect(lambda t: t - 27, lb=27)}),
    )
    return thirty(case)
