"""A known process is simulated, and its log is fitted with no arrival times, as mined logs are."""

import numpy as np
import pandas
import pytest

import sojourn
from support import model

MONDAY = pandas.Timestamp("2024-03-04")
OFFICE = "timetable([0, 1, 0], at=[0, 9, 17], repeat=24)"
WEEKDAYS = (
    f"timetable({[0, 1] * 5 + [0]}, at={[0] + [24 * d + h for d in range(5) for h in (9, 17)]}, "
    "repeat=168)"
)

SHARED = """
pools: {Clerks: 4, Managers: 2}
sources: {In: {rate: 2.5, to: Enter}}
stations:
  Enter: {uses: Clerks, service: exponential(mean=0.5), to: Post}
  Post: {servers: inf, service: exponential(mean=2), to: Check}
  Check: {uses: Clerks, service: "gamma(3, 0.6)", to: {Approve: 0.8, Enter: 0.1, exit: 0.1}}
  Approve: {uses: Managers, service: exponential(mean=0.6)}
"""
OFFICE_WEEK = f"""
pools:
  Clerks: 4 * {WEEKDAYS}
  Managers: 2 * {WEEKDAYS}
sources:
  In: {{rate: 0.5, to: Submit}}
stations:
  Submit: {{servers: inf, service: 0, to: Enter}}
  Enter: {{uses: Clerks, service: exponential(mean=0.6), shift_end: resume, to: Approve}}
  Approve: {{uses: Managers, service: "gamma(2, 0.6)", to: Post}}
  Post: {{servers: inf, service: "uniform(24, 72)", to: File}}
  File: {{uses: Clerks, service: "gamma(4, 0.7)", shift_end: resume}}
"""
TWO_SHIFTS = """
pools:
  Crew: timetable([0, 5, 3, 0], at=[0, 6, 14, 22], repeat=24)
sources:
  In: {rate: 1, to: Order}
stations:
  Order: {servers: inf, service: 0, to: Cut}
  Cut: {uses: Crew, service: "gamma(2, 1)", to: Move}
  Move: {servers: inf, service: 0.25, to: Weld}
  Weld: {uses: Crew, service: "gamma(2, 1)"}
"""
FLEXIBLE = """
pools: {Juniors: 3, Seniors: 2}
sources: {In: {rate: 3, to: Log}}
stations:
  Log: {servers: inf, service: 0, to: Sort}
  Sort: {uses: {one_of: [Juniors, Seniors]}, service: exponential(mean=0.9), to: {Judge: 0.4, exit: 0.6}}
  Judge: {uses: Seniors, service: exponential(mean=0.8)}
"""
PARALLEL = """
pools: {Nurses: 2, Analysts: 3, Radiographers: 2}
sources: {In: {rate: 1.5, to: Admit}}
stations:
  Admit: {uses: Nurses, service: "gamma(3, 0.3)", to: [Sample, Scan], choose: all}
  Sample: {uses: Analysts, service: "gamma(3, 0.5)", to: Assay}
  Assay: {uses: Analysts, service: "gamma(3, 0.8)", to: Results}
  Scan: {uses: Radiographers, service: exponential(mean=0.9), to: Results}
  Discharge: {uses: Nurses, service: "gamma(3, 0.5)"}
joins: {Results: {to: Discharge}}
"""
UNLOGGED = "Post", "Move"


def known(text, hours):
    return model(f"time_unit: h\n{text}\nrun: {{until: {hours}}}")


def mined(text, hours, seed=1):
    """The log of a model's steps. Each goes to whoever of its pool has been idle for longest."""
    network = known(text, hours)
    visits = sojourn.visits(network, seed=seed)
    visits = visits[~visits["station"].isin(UNLOGGED) & visits["end"].notna()].sort_values("start")
    lines = {line.split(":")[0].strip(): line for line in text.splitlines()}
    pools = {name: size for name, size in SIZES.items() if f"{name}:" in text}
    free = {
        name: dict.fromkeys((f"{name}{n}" for n in range(size)), 0.0)
        for name, size in pools.items()
    }
    people, late_shift = [], dict.fromkeys(["Late0", "Late1", "Late2"], 0.0)
    for step, start, end in visits[["station", "start", "end"]].itertuples(index=False):
        able = [free[name] for name in pools if name in lines[step]]
        able = [late_shift] if "Crew" in lines[step] and start % 24 >= 14 else able
        pool = next((own for own in able if min(own.values()) <= start + 1e-9), {"Web": 0.0})
        people.append(min(pool, key=pool.get))
        pool[people[-1]] = end
    start, end = (
        MONDAY + pandas.to_timedelta((visits[key] * 3600).round(), "s") for key in ("start", "end")
    )
    case = visits["job"].astype(str).str.split(".").str[0]
    columns = {"case": case, "activity": visits["station"], "resource": people}
    return pandas.DataFrame(columns | {"start": start, "end": end})


SIZES = {"Clerks": 4, "Managers": 2, "Crew": 5, "Juniors": 3, "Seniors": 2}
SIZES |= {"Nurses": 2, "Analysts": 3, "Radiographers": 2}
