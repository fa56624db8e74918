"""Writes docs/calls.csv, the tutorial's interval report, from a simulated call centre."""

from pathlib import Path

import pandas

import sojourn

HALF_HOUR = 1800
OPENING = 8 * 3600
CALLS = [30, 45, 62, 76, 84, 88, 86, 80, 72, 68, 70, 76, 78, 74, 66, 58, 50, 42, 34, 26]
AGENTS = [11] * 4 + [14] * 4 + [16] * 8 + [9] * 4
DAYS = pandas.bdate_range("2025-03-03", periods=20)

CENTRE = sojourn.Network(
    sojourn.Source(
        "Calls",
        rate=sojourn.timetable([calls / HALF_HOUR for calls in CALLS], every=HALF_HOUR),
        until=len(CALLS) * HALF_HOUR,
        to="Agents",
    ),
    sojourn.Station(
        "Agents",
        servers=sojourn.timetable(AGENTS, every=HALF_HOUR),
        service=sojourn.lognormal(mean=270, sd=240),
        patience=sojourn.exponential(mean=240),
    ),
    time_unit="s",
)


def minutes_and_seconds(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def rows(day: pandas.Timestamp, replication: int) -> list[dict[str, object]]:
    calls = sojourn.visits(CENTRE, seed=1, replication=replication)
    found = []
    for interval, offered in calls.groupby((calls.arrival // HALF_HOUR).astype(int)):
        answered = offered[offered.outcome == "served"]
        start = day + pandas.Timedelta(seconds=OPENING + interval * HALF_HOUR)
        found.append(
            {
                "Date": f"{start:%Y-%m-%d}",
                "Interval": f"{start:%H:%M}",
                "Offered": len(offered),
                "Abandoned": len(offered) - len(answered),
                "AHT": minutes_and_seconds(answered.service.mean()),
                "ASA": minutes_and_seconds(answered.wait.mean()),
                "Agents": AGENTS[interval],
            }
        )
    return found


if __name__ == "__main__":
    report = [row for number, day in enumerate(DAYS, 1) for row in rows(day, number)]
    pandas.DataFrame(report).to_csv(Path(__file__).parent.parent / "docs/calls.csv", index=False)
