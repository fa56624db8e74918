"""A result as terminal tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from sojourn.errors import plain
from sojourn.render import terminal
from sojourn.statistics.digits import MISSING, exact_figure, parts, with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.metrics import METRICS, percentile_name, unit_of
from sojourn.statistics.measuring.subjects import Subject
from sojourn.studies.run.record import Result

MOST_DETAILED = 12  # past this many stations, each gets one row
MAIN = {
    "station": [
        *(
            "arrivals",
            "throughput",
            "utilization",
            "blocked",
            "unavailable",
            "waited_fraction",
            "wait",
            "wait_p95",
        ),
        *(
            "service_level",
            "response",
            "response_p95",
            "on_time_fraction",
            "queue",
            "jobs",
            "drop_fraction",
        ),
        *("balk_fraction", "abandon_fraction", "unfinished"),
    ],
    "join": ["throughput", "response", "response_p95", "jobs", "lost_fraction"],
    "system": [
        "throughput",
        "response",
        "response_p95",
        "on_time_fraction",
        "jobs",
        "lost_fraction",
        "unfinished",
    ],
}
IN_ONE_ROW = {
    "station": ["utilization", "wait", "response", "queue", "throughput"],
    "class": [
        "throughput",
        "wait",
        "service_level",
        "response",
        "on_time_fraction",
        "abandon_fraction",
    ],
    "server": ["utilization", "departures", "blocked", "unavailable"],
    "pool": ["utilization", "servers"],
    "source": ["departures", "throughput", "blocked"],
    "system": ["throughput", "response", "response_p95", "on_time_fraction", "lost_fraction"],
}
BY_INTERVAL = [
    "arrivals",
    "wait",
    "service_level",
    "abandon_fraction",
    "drop_fraction",
    "queue",
    "utilization",
]


class _Tables:
    def __init__(self, result: Result, everything: bool) -> None:
        self.result = result
        self.everything = everything
        self.metrics: dict[Subject, list[str]] = {}
        for column in result.columns.values():
            self.metrics.setdefault(column.subject, []).append(column.metric)
        named = set(result.model.run.percentiles or ())
        self.named = {
            percentile_name(quantity, percent)
            for quantity in ("wait", "response")
            for percent in named
        }

    def says_something(self, subject: Subject, metric: str) -> bool:
        """A figure that has to be 0, because the model lacks the feature behind it, is left out."""
        if metric == "arrivals" and self.result.steady_state and not self.result.periods:
            return False  # it would only reflect the length that the pilot chose
        estimate = self.result.get(f"{subject.name}.{metric}")
        if estimate is None or estimate.value is None:
            return (
                estimate is not None
                and metric in ("wait", "response")
                and "jobs" in subject.features
            )
        cause = METRICS[metric if metric in METRICS else metric.rsplit("_p", 1)[0]].arises_from
        return estimate.value > 0 or (
            metric != "unfinished" and (cause in subject.features or cause == "never")
        )

    def label(self, metric: str) -> str:
        unit = self.result.model.time_unit
        suffix = (
            {"time": f" ({unit})", "rate": f" (per {unit})"}.get(unit_of(metric), "")
            if unit
            else ""
        )
        return metric + suffix

    def detail(self, subject: Subject) -> RenderableType:
        own = self.metrics[subject]
        if not self.everything:
            chosen = []
            for metric in MAIN[subject.kind]:
                extras = [
                    each for each in own if each in self.named and each.startswith(f"{metric}_p")
                ]
                chosen += [metric, *extras]
            own = [
                metric for metric in dict.fromkeys(chosen) if self.says_something(subject, metric)
            ]
        rows = []
        for metric in own:
            estimate, unit = self.result[f"{subject.name}.{metric}"], unit_of(metric)
            rows.append(
                [self.label(metric), *parts(estimate, unit), exact_figure(estimate.exact, unit)]
            )
        exact = "exact" if self.result.steady_state else "exact, in steady state"
        headers = [
            subject.name,
            "estimate",
            f"{plain(100 * self.result.confidence)}% interval",
            exact,
        ]
        return terminal.table(headers, rows)

    def overview(
        self, title: str, subjects: Sequence[Subject], kind: str
    ) -> Iterator[RenderableType]:
        metrics = [
            m
            for m in IN_ONE_ROW[kind]
            if any(self.says_something(subject, m) for subject in subjects)
        ]
        if subjects and metrics:
            rows = [
                [subject.name, *(self.cell(f"{subject.name}.{m}", m) for m in metrics)]
                for subject in subjects
            ]
            yield terminal.table([title, *metrics], rows)

    def cell(self, address: str, metric: str) -> str:
        return (
            with_interval(self.result[address], unit_of(metric)) if address in self.result else ""
        )

    def of_kind(self, kind: str, node: str | None = None, of_class: bool = False) -> list[Subject]:
        return [
            subject
            for subject in self.metrics
            if subject.kind == kind
            and node in (None, subject.node)
            and (subject.job_class is not None) == of_class
        ]

    def blocks(self) -> Iterator[RenderableType]:
        if self.everything:
            yield from map(self.detail, self.metrics)
            return
        stations = self.of_kind("station")
        if not stations or any("block" in source.features for source in self.of_kind("source")):
            yield from self.overview("source", self.of_kind("source"), "source")
        for station in stations if len(stations) <= MOST_DETAILED else ():
            yield self.detail(station)
            if len(classes := self.of_kind("class", station.node, of_class=True)) > 1:
                yield from self.overview("by class", classes, "class")
            yield from self.overview("by server", self.of_kind("server", station.node), "server")
        if len(stations) > MOST_DETAILED:
            yield from self.overview("station", stations, "station")
        yield from map(self.detail, self.of_kind("join"))
        yield from self.overview("pool", self.of_kind("pool"), "pool")
        yield from map(self.detail, self.of_kind("system"))
        classes = self.of_kind("system", of_class=True)
        yield from self.overview("by class", classes if len(classes) > 1 else [], "system")

    def in_interval(self, estimate: Estimate, metric: str) -> str:
        """A mean over the one replication that had a job then would look exact, having no interval."""
        is_alone = estimate.low is None and self.result.replications > 1
        return MISSING if is_alone else with_interval(estimate, unit_of(metric))

    def intervals(self) -> Iterator[RenderableType]:
        series = self.result.series
        for station in self.of_kind("station") if self.result.periods else ():
            shown = [
                m
                for m in BY_INTERVAL
                if f"{station.name}.{m}" in series and self.says_something(station, m)
            ]
            rows = [
                [
                    period.label,
                    *(self.in_interval(series[f"{station.name}.{m}"][index], m) for m in shown),
                ]
                for index, period in enumerate(self.result.periods)
            ]
            yield terminal.table([station.name, *shown], rows)

    def occupancy(self) -> Iterator[RenderableType]:
        for station, chances in self.result.occupancy.items():
            levels = [n for n, chance in chances.items() if (chance.value or 0) < 0.9995]
            levels = levels[
                : next(
                    (i + 1 for i, n in enumerate(levels) if (chances[n].value or 0) < 5e-4),
                    len(levels),
                )
            ]
            rows = [
                [f"more than {n}", *parts(chances[n], "share")]
                for n in levels[:: len(levels) // 40 + 1]
            ]
            interval = f"{plain(100 * self.result.confidence)}% interval"
            yield terminal.table([f"jobs at {station}", "share of the time", interval], rows)


def heading(result: Result) -> RenderableType:
    model = result.model
    title = terminal.name(model.name or model.origin.file or "Model", "bold")
    if result.partial:
        title.append("  PARTIAL: interrupted", "bold red")
    unit = f" {model.time_unit or 'time units'}"
    about = "about " * (result.replications != 1)
    plural = "s" * (result.replications != 1)
    facts = [
        f"{result.replications:,} replication{plural} of {about}{plain(result.simulated_time, 4)}{unit}",
        *([] if result.seed is None else [f"seed {result.seed}"]),
        f"{result.events:,} events in {result.wall_time:.2f} s",
    ]
    return title.append("\n").append(terminal.name(", ".join(facts), "not bold"))


def result_blocks(
    result: Result, everything: bool = False, occupancy: bool = False
) -> Iterator[RenderableType]:
    tables = _Tables(result, everything)
    yield heading(result)
    yield from tables.blocks()
    yield from tables.intervals()
    if occupancy or everything:
        yield from tables.occupancy()
    yield from (terminal.text(f"Note: {note}") for note in result.notes)


def as_text(result: Result) -> str:
    return terminal.rendered(result_blocks(result))
