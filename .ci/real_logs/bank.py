"""The Technion's "Anonymous Bank" calls of 1-14 February 1999."""

import pandas
from checking import fit_and_run, near, same

import sojourn

LOG = "anonymous_bank_1999-02-01_to_14.txt"
COLUMNS = {
    "arrival": "vru_entry",
    "start": "ser_start",
    "end": "ser_exit",
    "wait": "q_time",
    "duration": "ser_time",
}
WEEKDAY_CALLS = [
    *(4.8, 1.3, 0.6, 0.1, 0.3, 1.1, 5.6, 41.1, 100.7, 107.4, 124.4, 113.0),
    *(95.6, 133.7, 113.5, 111.2, 126.7, 96.6, 89.7, 68.3, 63.6, 76.7, 60.4, 44.3),
]


def checks(folder):
    yield from known_figures(folder / LOG)
    yield from working_days(folder / LOG)


def known_figures(log):
    found = sojourn.fit(log, **COLUMNS, simulate=False).data()
    station = found["stations"]["Service"]
    service, patience = station["service"], station["patience"]
    outcomes = {"AGENT": 14405, "HANG": 2908, "PHANTOM": 143}
    yield same("outcomes", (found["rows"], found["outcomes"]), (17456, outcomes))
    times = service["count"], round(service["mean"], 2), round(service["sd"], 2)
    yield same("service", times, (14405, 166.86, 205.03))
    yield same("wait of served calls", round(station["wait"], 2), 34.41)
    yield same("hang-ups before any wait", station["hang_ups"]["count"], 1040)
    means = round(patience["mean"], 2), round(patience["naive_mean"], 2)
    waited = patience["abandoned"], patience["total_wait"], *means
    yield same("hang-ups that waited", waited, (1868, 603720, 323.19, 57.88))


def working_days(log):
    """The log's side is worked out here, with nothing of Sojourn's."""
    calls = pandas.read_csv(log, sep="\t").query("outcome != 'PHANTOM'")
    weekdays = pandas.to_datetime(calls["date"], format="%y%m%d").dt.day_name()
    calls = calls[~weekdays.isin(["Friday", "Saturday"])]
    served, lost = (calls["q_time"][calls["outcome"] == word] for word in ("AGENT", "HANG"))
    options = (f"--{role}={column}" for role, column in COLUMNS.items())
    found, model = fit_and_run(log, *options, "--days=sun-thu", replications=400)
    hourly = [round(3600 * rate, 1) for rate in found["sources"]["Arrivals"]["rates"]]
    yield same("weekday calls", (found["period"]["days"], hourly), (10, WEEKDAY_CALLS))
    yield near("mean wait", model["Service.wait"], served.mean(), 0.1)
    yield near("its 90th percentile", model["Service.wait_p90"], served.quantile(0.9), 0.1)
    yield near("share who give up", model["Service.abandon_fraction"], len(lost) / len(calls), 0.1)
    yield near("time to give up", model["Service.time_to_abandon"], lost.mean(), 0.25)
