"""The report of a run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.render.diagram import MOST_NODES, SHADES, Arrow, Box, diagram
from sojourn.render.html import filled
from sojourn.render.page import Block, Cell, Gallery, Page, Section, Table, View
from sojourn.render.placement import Point
from sojourn.render.words import (
    ROUTINE_NOTES,
    counted,
    is_number,
    level,
    meaning,
    percent,
    title,
    unit_kind,
)
from sojourn.statistics.digits import exact_figure, figure, parts
from sojourn.studies.common.old_reader import split_address
from sojourn.studies.common.repeating import FILE, repeating
from sojourn.studies.run import charts as run_charts
from sojourn.studies.run.answer import Answer
from sojourn.studies.run.old_reader import SavedRun

MOST_SUBJECTS = 400  # in tables and charts
MOST_BARS = 60
_AT_A_STATION = [
    "utilization",
    "wait",
    "wait_p95",
    "service_level",
    "queue",
    "response",
    "on_time_fraction",
]
_AT_A_STATION += ["drop_fraction", "balk_fraction", "abandon_fraction", "throughput"]
_END_TO_END = [
    "response",
    "response_p50",
    "response_p95",
    "on_time_fraction",
    "lost_fraction",
    "jobs",
    "throughput",
]
TABLES = {
    "system": ("From start to finish", "Jobs", _END_TO_END),
    "station": ("At each station", "Station", _AT_A_STATION),
    "class": ("By class of job", "Station and class", _AT_A_STATION[1:]),
    "server": ("By server", "Server", ["utilization", "blocked", "unavailable", "departures"]),
    "pool": ("Pools", "Pool", ["utilization", "servers"]),
    "join": ("Joins", "Join", _END_TO_END),
}
OVER_TIME = "queue", "service_level", "servers", "wait", "arrivals", "utilization"


def run_page(run: SavedRun) -> Page:
    answer = Answer(run)
    sections = list(_Sections(run, answer).all())
    words = answer.headline(), list(answer.findings())
    return Page(
        "Simulation report",
        run.name or "Model",
        *words,
        sections,
        answer.tiles(),
        list(answer.warnings()),
    )


def main_tables(run: SavedRun) -> list[Table]:
    return list(_Sections(run, Answer(run)).tables())


class _Sections:
    def __init__(self, run: SavedRun, answer: Answer) -> None:
        self.run = run
        self.answer = answer
        self.units = answer.units
        self.level = level(run.confidence)
        first = [
            *run.of_kind("system"),
            *answer.by_load,
            *run.of_kind("join", "class", "server", "source", "copy"),
        ]
        self.shown = set(first[:MOST_SUBJECTS])
        self.addresses = [
            address for address in run.estimates if split_address(address)[0] in self.shown
        ]

    def all(self) -> Iterator[Section]:
        parts = {
            "The network": self.network(),
            "Figures": self.figures(),
            "Waits": self.waits(),
            "Over time": self.over_time(),
            "Server time": self.server_time(),
            "From run to run": self.spread(),
            "Warm-up": self.warm_up(),
        }
        yield from (Section(title, blocks) for title, own in parts.items() if (blocks := list(own)))
        run = self.run
        facts = [
            ("Replications", f"{run.replications:,}"),
            ("Confidence", self.level),
            ("Events", f"{run.events:,}"),
        ]
        yield repeating(
            run, facts, ["run", FILE] if run.seed is not None and not run.partial else []
        )

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name in self.run.of_kind(*kinds) if name in self.shown]

    def network(self) -> Iterator[Block]:
        run = self.run
        nodes = run.nodes()
        factor, unit = self._flow_unit()
        jobs: defaultdict[tuple[str, str, bool], list[float | None]] = defaultdict(list)
        for flow in run.flows:
            jobs[flow.origin, flow.target, flow.way != "to"].append(flow.jobs)
        totals = {
            key: None if None in own else factor * sum(filter(None, own))
            for key, own in jobs.items()
        }
        largest, arrows, rows = max(filter(None, totals.values()), default=1.0), [], []
        for (origin, target, is_diversion), total in totals.items():
            amount = "" if total is None else figure(total, digits=3)
            ending = "" if target != EXIT else " lost" if is_diversion else " out"
            arrows.append(
                Arrow(
                    origin,
                    target,
                    is_diversion,
                    (amount + ending).strip(),
                    (total or 0.0) / largest,
                )
            )
            rows.append([origin, target, "not served" * is_diversion, amount or "not known"])
        if len(nodes) > MOST_NODES:
            yield f"With {len(nodes):,} nodes, the network is too large to draw. The limit is {MOST_NODES}."
            return
        yield (
            f"The arrows show jobs {unit}, and a station's colour shows the share of their time on duty in "
            "which its servers were serving, away or broken."
            + " Dashed arrows carry jobs that were turned away or gave up."
            * any(a.is_diversion for a in arrows)
            + " An arrow has no figure where the counts at its ends don't settle it."
            * (None in totals.values())
        )
        given = self._positions()
        picture = diagram(
            list(map(self._box, nodes)),
            arrows,
            given,
            "The network. Its flows are in the table below.",
        )
        yield filled("network.html", picture=picture, shades=SHADES)
        if pools := [
            f"{name} ({percent(self.answer.loads.get(name, 0))} in use)"
            for name in run.of_kind("pool")
        ]:
            yield f"Jobs may also wait for a shared pool, which is not drawn: {listing(pools)}."
        yield Table(
            "The flows as a table",
            ["From", "To", "Which jobs", f"Jobs {unit}"],
            rows,
            left=3,
            folded=True,
        )

    def _positions(self) -> dict[str, Point]:
        nodes = (
            self.run.section("sources") | self.run.section("stations") | self.run.section("joins")
        )
        written = {
            name: keys.get("position") for name, keys in nodes.items() if isinstance(keys, dict)
        }
        pairs = {
            name: own for name, own in written.items() if isinstance(own, list) and len(own) == 2
        }
        return {name: (own[0], own[1]) for name, own in pairs.items() if all(map(is_number, own))}

    def _flow_unit(self) -> tuple[float, str]:
        window = self.run.window
        if window.arrivals_end or window.length < 1e-100:
            return 1.0, "in an average run"
        factor, unit = self.units.natural_rate(
            max((f.jobs or 0 for f in self.run.flows), default=0) / window.length
        )
        return factor / window.length, f"per {unit}"

    def _box(self, name: str) -> Box:
        kind, load, servers = (
            self.run.subjects[name].kind,
            self.answer.loads.get(name),
            self.run.value(name, "servers"),
        )
        caption = kind
        if load is not None and servers is not None:
            caption = f"{percent(load)} of {figure(servers, digits=2)} server{'s' * (round(servers, 1) != 1)}"
        elif kind == "station":
            caption = "unlimited servers" if servers is None else "no servers"
        return Box(name, kind, caption, load, name == self.answer.bottleneck)

    def tables(self) -> Iterator[Table]:
        run, stations = self.run, set(self.answer.stations)
        for kind, (caption, heading, metrics) in TABLES.items():
            names = self.of_kind(kind)
            if kind == "class":
                names = [name for name in names if run.subjects[name].node in stations]
            shown = [
                metric
                for metric in metrics
                if any(self._says_something(name, metric) for name in names)
            ]
            rows: list[list[Cell | str]] = [
                [
                    "All jobs"
                    if name == SYSTEM
                    else name[len(SYSTEM) + 1 : -1]
                    if kind == "system"
                    else name,
                    self._offered(name),
                    *(
                        self.units.cell(run.estimates.get(f"{name}.{metric}"), metric)
                        for metric in shown
                    ),
                ]
                for name in names
            ]
            if shown:
                headers = [heading, "Offered load", *map(self.units.heading, shown)]
                marked = (
                    names.index(self.answer.bottleneck)
                    if names[1:] and self.answer.bottleneck in names
                    else None
                )
                yield Table(
                    caption, headers, rows, marked=marked, folded=kind == "class" and len(rows) > 6
                )

    def _offered(self, name: str) -> str:
        load = self.run.loads.get(name)
        if load is None or not (load.is_exact or load.verdict == "overloaded"):
            return ""
        return "at least " * (not load.is_exact) + exact_figure(round(load.value, 3), "share")

    def _says_something(self, subject: str, metric: str) -> bool:
        """A figure that has to be 0, because the model lacks the feature behind it, has no interval above 0."""
        found = self.run.estimates.get(f"{subject}.{metric}")
        return (
            found is not None
            and found.value is not None
            and bool(found.value or found.high or metric == "service_level")
        )

    def figures(self) -> Iterator[Block]:
        run, rows = self.run, []
        for address in self.addresses:
            found, metric = run.estimates[address], split_address(address)[1]
            kind = unit_kind(metric)
            rows.append(
                [
                    address,
                    self.units.of(metric),
                    *parts(found.estimate, kind),
                    exact_figure(found.exact, kind),
                ]
            )
        if any(row[3] for row in rows):
            yield (
                f"Under each figure is its {self.level} confidence interval, which shows how far chance in the "
                "simulation may have moved it. It does not cover errors in the model itself."
            )
        if any(row[4] for row in rows):
            yield (
                "An exact value is what queueing theory gives."
                if run.steady_state
                else "A long-run value is exact, from queueing theory. A run of this length need not have reached it."
            )
        yield from (note for note in run.notes if note.startswith(ROUTINE_NOTES[1:]))
        if len(self.shown) < len(run.subjects):
            yield (
                f"Tables and charts cover {len(self.shown)} of the {len(run.subjects):,} parts of this model, the "
                "busiest stations first. For the rest, run it with --csv."
            )
        tables = list(self.tables())
        yield from tables
        yield Table(
            "Every figure",
            ["Address", "Unit", "Estimate", "Interval", "Exact, in the long run"],
            rows,
            left=2,
            folded=True,
        )
        metrics = dict.fromkeys(split_address(address)[1] for address in self.addresses)
        terms = [
            [
                "Offered load",
                "",
                "the work that comes while arrivals last, as a share of what the servers can do",
            ]
        ]
        terms += [[title(metric), metric, meaning(metric)] for metric in metrics]
        yield Table(
            "What the figures mean",
            ["Figure", "In addresses", "Meaning"],
            terms,
            left=3,
            folded=True,
        )

    def waits(self) -> Iterator[Block]:
        run = self.run
        addresses = [
            a for a in self.addresses if a in run.distributions and run.distributions[a].step
        ]
        addresses.sort(key=lambda address: address.endswith("response"))
        if addresses:
            waits = [f"{name}.wait" for name in self.answer.stations if f"{name}.wait" in addresses]
            first = addresses.index(waits[0]) if waits else 0
            yield Gallery(
                "Show", [run_charts.distribution(run, address) for address in addresses], first
            )

    def over_time(self) -> Iterator[Block]:
        run, views = self.run, []
        for name in [
            *(each for each in self.answer.stations if each in self.shown),
            *self.of_kind("pool"),
            SYSTEM,
        ]:
            addresses = [
                f"{name}.{metric}"
                for metric in (("jobs", "response") if name == SYSTEM else OVER_TIME)
            ]
            made = [
                run_charts.over_time(run, a)
                for a in addresses
                if a in run.estimates and run_charts.has_series(run, a)
            ]
            views += [View("The whole system" if name == SYSTEM else name, made)] if made else []
        if not views or run.timeline is None:
            yield "This result has no figures by interval. To get them, run the model with --report or --every."
            return
        step, period = run.intervals[0].end - run.intervals[0].start, run.timeline.period
        yield (
            f"Averages over {counted(run.timeline.replications, 'replication')}, in intervals of "
            f"{self.units.span(step)}, with {self.level} confidence bands."
            + (
                f" The timetables repeat every {self.units.span(period)}, and this is an average round."
                if period
                else ""
            )
            + " Waits and service levels belong to the interval in which the job arrived."
        )
        yield Gallery("Show", views)

    def server_time(self) -> Iterator[Block]:
        run = self.run
        names = run.with_servers()
        if len(names) > MOST_BARS:
            names = [name for name in self.answer.by_load if name in self.answer.loads][:MOST_BARS]
            yield f"The {len(names)} busiest stations and pools."
        if any(run.value(name, "blocked") for name in names):
            yield "A blocked server has finished its job, but must hold it until the next station has room."
        if names:
            yield Gallery("", [View("", [run_charts.server_time(run, names)])])

    def spread(self) -> Iterator[Block]:
        run = self.run
        if run.spreads is None:
            yield "This run had too many replications to keep each one's figures. To see their spread, run fewer."
        elif addresses := [address for address in self.addresses if address in run.spreads]:
            yield (
                "Each replication is one way that things could go. An interval says how well the average is known; "
                "this shows how far single runs stray from it. Percentiles are known only for all runs together."
            )
            wanted = [*(f"{name}.wait" for name in self.answer.stations[:1]), f"{SYSTEM}.response"]
            first = next(
                (addresses.index(address) for address in wanted if address in addresses), 0
            )
            yield Gallery(
                "Metric", [run_charts.spread(run, address) for address in addresses], first
            )

    def warm_up(self) -> Iterator[Block]:
        run, span = self.run, self.units.span
        if run.steady_state is None:
            if run.window.start:
                yield f"The model sets a warm-up of {span(run.window.start)}. Nothing before then is measured."
            else:
                yield "There is no warm-up: each replication is measured from its start."
            return
        yield (
            f"These are long-run figures. Pilot runs showed how soon the model forgets how it started, so each "
            f"replication discards at least its first {span(run.steady_state.warmup)} and measures the next "
            f"{span(run.steady_state.length)}."
        )
        names = [
            name for name in (SYSTEM, *self.answer.stations) if run.pilot and name in run.pilot.jobs
        ]
        names = [name for name in names if name in self.shown]
        if len(names) > 2 and not run.value(SYSTEM, "departures"):
            names = names[1:]  # the number of jobs in a closed network never changes
        yield Gallery(
            "Show",
            [
                View("The whole system" if n == SYSTEM else n, [run_charts.warm_up(run, n)])
                for n in names
            ],
        )
