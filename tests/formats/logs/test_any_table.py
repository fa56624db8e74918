"""Whatever its headers and its cells, a table is accounted for or refused in words."""

import os

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import MONDAY

from sojourn.errors import InputError
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import read_log
from sojourn.formats.logs.opening import open_table

TABLES = 40 * int(os.environ.get("SOJOURN_FUZZ", "1"))
STEPS = ["A in", "A out", "B in", "B out"]
MOMENTS = "Start|End|Answer Time|Queued|Departure|q_exit|Ring start|ACW end|Other|Date"
LENGTHS = "Wait|Wait (min)|Duration|Talk (s)|Hold|Wrap|Ring time|IVR time|Handle time|Latency|Calls"
NAMES = "Outcome|Abandoned|Agent|Station|Case|Type|Priority|Call ID|Day"
WORDS = [["answered", "abandoned", "odd"], ["Y", "N"], [1, 2, 3], ["A"], ["P1", "high", "exit"]]
JUNK = [None, None, "n/a", "x", 0, -1, "0:00:00", "1900-01-01 00:00:00", 1e300]
OPTIONS = {"unit": ["s"], "time_unit": "h", "days": "mon-fri", "clock": 12, "repeats": "skip"}


def written(seconds, form):
    moments = pandas.Series(MONDAY + pandas.to_timedelta(seconds, "s"))
    return {"number": seconds, "unix": seconds + 1.7e9}.get(form, moments.dt.strftime(str(form)))


def any_table(rng):
    rows = rng.choice([1, 2, 7, 150])
    form = rng.choice(
        ["number", "unix", "%Y-%m-%d %H:%M:%S", "%H:%M:%S", "%I:%M", "%FT%T+01:00", "%F"]
    )
    now = np.cumsum(rng.integers(0, rng.choice([2, 900]), rows))
    columns = {"Arrival": written(now, form)} if rng.random() < 0.8 else {}
    for name in (
        name for name in MOMENTS.split("|") if rng.random() < (0.6 if name in "StartEnd" else 0.15)
    ):
        columns[name] = written(now := now + rng.integers(0, 300, rows), form)
    if rng.random() < 0.15:
        for name in STEPS:
            columns[name] = written(now := now + rng.integers(0, 300, rows), form)
    for name in (name for name in LENGTHS.split("|") if rng.random() < 0.15):
        columns[name] = written(rng.integers(0, 300, rows), rng.choice(["number", "%T", "%M:%S"]))
    for name in (name for name in NAMES.split("|") if rng.random() < 0.3):
        columns[name] = rng.choice(WORDS[rng.integers(len(WORDS))], rows)
    table = pandas.DataFrame(columns or {"x": now}).astype(object)
    for name in table:
        spoilt = rng.random(rows) < rng.choice([0, 0, 0, 0.05, 0.05, 0.6, 1])
        table.loc[spoilt, name] = JUNK[rng.integers(len(JUNK))]
    return table


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(TABLES))
def test_every_row_and_column_is_accounted_for(seed):
    rng = np.random.default_rng(seed)
    frame = any_table(rng)
    options = {name: value for name, value in OPTIONS.items() if rng.random() < 0.1}
    asked = []
    while True:
        choices = Choices.of(options)
        try:
            log = read_log(open_table(frame, choices), choices, [])
            break
        except InputError as refusal:
            answers = refusal.question.answers if hasattr(refusal, "question") else ()
            if not (answers := [answer for answer in answers if "kind" not in answer]):
                return
            assert str(refusal) not in asked, "an answer settles its question"
            asked.append(str(refusal))
            for name, value in answers[rng.integers(len(answers))].items():
                is_list = name in ("unit", "ignore", "where", "served", "abandoned")
                options[name.replace("-", "_")] = (
                    [*options.get(name, ()), value] if is_list else value
                )
    visits = log.visits
    lost = sum(entry.rows for entry in log.left_out if not entry.counted_as_arrivals)
    assert len(visits) == log.rows - lost or "count" in log.columns
    assert all(use.role or use.remark for use in log.uses)
    assert np.isfinite(visits.arrival).all() and (np.diff(visits.arrival) >= 0).all()
    assert not (visits.wait < 0).any() and not (visits.service < 0).any()
    assert not (visits.queued < visits.arrival).any() and (visits.station >= 0).all()
