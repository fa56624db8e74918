"""Steps through one model, checking every rule, and then compares the other ways of running it."""

import math
from collections import Counter
from contextlib import suppress

import pytest
from engine.generated import rule_checks
from engine.generated.builder import as_text
from engine.generated.ledger import Ledger
from engine.generated.state_rules import State
from engine.generated.twin import outcome, values

import sojourn
from sojourn.engine.deadlock import StuckJobs
from sojourn.formats.model_file import from_text, to_text
from sojourn.model.planning.rules import Rule
from sojourn.model.timetable import Timetable
from sojourn.studies.trace.visits import visit_rows

MOST_EVENTS = 1500


class Audit:
    """`verdict` says how far the model got: refused, endless, no answer, deadlock or answered."""

    def __init__(self, data):
        self.data = data
        self.ledger = Ledger()
        self.result = None
        try:
            self.model = from_text(as_text(data))
            self.simulation = sojourn.Simulation(self.model, watch=self.ledger)
        except sojourn.SojournError as error:
            self.verdict, self.reason = "refused", str(error)
            return
        self.state = State(self.simulation)
        self.ledger.attach(self.state)
        self.horizon = self.simulation.plan.horizon
        self.staffing = []
        self.levels = []
        try:
            self.verdict = self.step_through()
        except sojourn.NoAnswerError as error:
            self.reason = str(error)
            self.verdict = "deadlock" if "deadlock" in str(error) else "no answer"

    def step_through(self):
        simulation, state = self.simulation, self.state
        while True:
            state.check()
            self.ledger.instant.check_if_over()
            self.ledger.note_rates()
            if state.parts.rules and state.system.next_time() > state.system.now:
                rule_checks.check_readings(state, self.ledger)
            self.levels.append((state.now, rule_checks.levels_now(state)))
            self.staffing.append((state.now, state.staff_levels()))
            if self.result is None and state.run.loop.is_over():
                self.ended_at = state.now
                self.result = simulation.result()
            if simulation.ended:
                return "endless" if simulation.plan.is_steady_state else "answered"
            if simulation.events_processed > MOST_EVENTS:
                return "endless"
            simulation.step()

    def check(self, twin):
        if self.verdict == "refused":
            return
        if self.verdict == "answered":
            self.check_figures()
            self.check_visit_log()
            self.check_pausing()
            self.check_nothing_was_left_undone()
        elif self.verdict == "deadlock":
            self.check_deadlock_is_real()
        if not self.simulation.plan.is_steady_state:
            self.check_other_ways(twin)
        try:
            assert list(sojourn.trace(self.model, events=300))
        except sojourn.NoAnswerError:
            assert self.verdict != "answered"

    def window(self):
        cut = self.state.run.loop.is_cut or self.horizon.end == math.inf
        return self.horizon.warmup, min(
            self.ended_at, self.horizon.end
        ) if cut else self.horizon.end

    def check_figures(self):
        low, high = self.window()
        figures = values(self.result)
        for address, value in (
            self.ledger.figures(low, high)
            | self.staff_figures(low, high)
            | rule_checks.over_time(self.levels, low, high)
            | rule_checks.per_job(self.state, self.ledger, low, high)
        ).items():
            if address in figures:
                tolerance = 0.005 if "_p" in address else 1e-9
                assert is_close(figures[address], value, tolerance), (
                    address,
                    figures[address],
                    value,
                )
        measures = tuple(f"system.{name}" for name in self.state.parts.measures)
        for address, estimate in self.result.items():
            if address.startswith(measures):
                continue
            assert estimate.value is None or estimate.value >= 0, address
            if self.result.unit(address) == "share":
                assert estimate.value is None or estimate.value <= 1, (address, estimate.value)
        for address in (address for address in self.result.series if address.endswith(".arrivals")):
            assert sum(figures[f"{address} by interval"]) == figures[address], address
        if (
            low == 0
            and self.horizon.end == math.inf
            and not any(job.alive for job in self.state.system.jobs)
        ):
            self.check_littles_law(figures, high)

    def check_littles_law(self, figures, span):
        for name in [*self.model.stations, "system"]:
            own = {
                address.removeprefix(f"{name}."): value or 0 for address, value in figures.items()
            }
            if not own.get("lost_fraction"):
                stays = own["departures"] * own["response"] + own.get("abandoned", 0) * own.get(
                    "time_to_abandon", 0
                )
                assert own["jobs"] * span == pytest.approx(stays), name

    def staff_figures(self, low, high):
        times = Counter()
        ends = [time for time, _ in self.staffing[1:]] + [math.inf]
        for (since, levels), end in zip(self.staffing, ends, strict=True):
            if (length := min(end, high) - max(since, low)) > 0:
                times.update({key: count * length for key, count in levels.items()})
        figures = {}
        for name in {name for name, _ in times}:
            present = sum(times[name, state] for state in ("busy", "blocked", "away", "idle"))
            figures |= {
                f"{name}.busy_time": times[name, "busy"],
                f"{name}.servers": present / (high - low),
            }
            for metric, state in {
                "utilization": "busy",
                "blocked": "blocked",
                "unavailable": "away",
            }.items():
                figures[f"{name}.{metric}"] = times[name, state] / present if present else None
        return figures

    def check_visit_log(self):
        names = {"leave": "served", "drop": "dropped", "balk": "balked", "abandon": "abandoned"}
        stays = [stay for stay in self.ledger.stays if "system" not in stay.names]
        expected = Counter(
            (s.label, s.arrived, s.start, names.get(s.outcome, s.outcome)) for s in stays
        )
        rows = list(visit_rows(self.model))
        assert (
            Counter((row["job"], row["arrival"], row["start"], row["outcome"]) for row in rows)
            == expected
        )
        served = sum(stay.time_in("start") for stay in stays if stay.outcome == "leave")
        assert sum(row["service"] for row in rows if row["outcome"] == "served") == pytest.approx(
            served
        )

    def check_pausing(self):
        simulation = sojourn.Simulation(self.model)
        for time in (0, 4.5, 12):
            if time < self.ended_at:
                simulation.run(until=time)
        assert_same(values(simulation.run()), values(self.result), "pausing")

    def carry_on(self):
        """Runs the engine past its own verdict."""
        self.state.run.loop.watchdog.next_deadlock_check = math.inf
        for _ in range(300):
            if self.state.system.next_time() < math.inf:
                self.state.run.loop.step(1, math.inf, lambda: None)

    def check_deadlock_is_real(self):
        def positions():
            return [
                (job.alive, job.number, job.terms, job.arrived, job.waiting, job.since, job.target)
                for job in stuck
            ]

        outlook = self.state.run.loop.watchdog.outlook
        stuck = list(StuckJobs(self.state.system, self.state.places, outlook).stuck)
        before = positions()
        try:
            self.carry_on()
        except Exception as error:
            assert type(error).__name__ in ("TooManyJobs", "NoAnswerError")
        assert stuck and positions() == before, "a job in a reported deadlock moved"

    def check_nothing_was_left_undone(self):
        """A run that ended by itself leaves only jobs that will always lack something."""
        state = self.state
        if (
            self.horizon.end < math.inf
            or state.run.loop.is_cut
            or not any(job.alive for job in state.system.jobs)
        ):
            return

        def may_never_start(job):
            plan, visit = state.plan(job.terms.place), state.visit(job)
            counts = [team.count for team in plan.teams] + [
                state.parts.pools[p] for p, _ in visit.uses + visit.acquire
            ]
            falls = any(isinstance(count, Timetable) and count.period is None for count in counts)
            too_small = any(
                state.parts.pools[pool] == 1
                for pool, _ in visit.acquire
                if pool in dict(visit.uses)
            )
            is_ruled = state.has_gates(job.terms.place) or any(
                isinstance(count, Rule) for count in counts
            )
            return falls or too_small or is_ruled or (plan.batch and plan.batch[0] > 1)

        is_paused = any(state.speed(place) == 0 for place in state.stations + state.shared)
        assert is_paused or any(may_never_start(job) for job in state.system.jobs if job.waiting), (
            "a deadlock went unreported"
        )
        starts = self.ledger.kinds["start"]
        self.carry_on()
        assert self.ledger.kinds["start"] == starts, "the run ended while a job could still start"

    def check_other_ways(self, twin):
        ran = outcome(self.model)
        if self.verdict == "answered":
            assert_same(ran, values(self.result), "running")
            tenth = outcome(from_text(as_text(self.data, "0.1")))
            counts = [address for address in self.result if self.result.unit(address) == "count"]
            assert_same(
                tenth, {address: ran[address] for address in counts}, "a tenth of the times"
            )
            # Which may end at different times, or in a deadlock.
            with suppress(sojourn.NoAnswerError):
                self.check_replications(sojourn.run(self.model, replications=3, jobs=1), ran)
        elif self.verdict != "endless":
            assert isinstance(ran, str) and ("deadlock" in ran) == (self.verdict == "deadlock"), ran
        assert twin.outcome(as_text(self.data)) == ran, "compiled and uncompiled differ"
        saved = to_text(self.model)
        assert to_text(from_text(saved)) == saved
        again = outcome(from_text(saved))
        assert again == ran, "saving changed the model"

    def check_replications(self, several, ran):
        """The last of a batch is run on an engine that has been used, and reset."""
        assert values(several).keys() == ran.keys()
        row = several.replication_frame().loc[3]
        alone = values(sojourn.Simulation(self.model, replication=3).run())
        last = {address: None if math.isnan(own) else own for address, own in row.items()}
        assert_same(
            last, {address: alone[address] for address in last if address in alone}, "alone"
        )


def assert_same(actual, expected, way):
    assert not isinstance(actual, str), (way, actual)
    for address, value in expected.items():
        assert is_close(actual[address], value), (way, address, actual[address], value)


def is_close(actual, expected, tolerance=1e-9):
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(is_close, actual, expected))
    if actual is None or expected is None:
        return actual is expected
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=1e-9)
