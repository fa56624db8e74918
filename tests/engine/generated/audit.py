"""Steps through one model, checking every rule, and then compares the other ways of running it."""

import json
import math
from collections import Counter
from contextlib import contextmanager, suppress

import pytest
from engine.generated.builder import as_text
from engine.generated.replay import endings, measures
from engine.generated.replay.figures import UNKNOWN, Figures
from engine.generated.replay.ledger import Ledger
from engine.generated.replay.witness import Witness
from engine.generated.twin import outcome, values

import sojourn
from sojourn.formats.model_file import from_text, to_text

MOST_EVENTS = 1500
MOST_EFFORT = 200_000  # after each event, the checks compare each job with every other
OUTCOMES = {
    "leave": "served",
    "drop": "dropped",
    "balk": "balked",
    "abandon": "abandoned",
    "timeout": "timed_out",
    "displace": "interrupted",
    "unfinished": "unfinished",
}


@contextmanager
def showing(data):
    """Adds the model to any failure, as text that `sojourn trace` can read."""
    try:
        yield
    except Exception as error:
        error.add_note(as_text(data))
        raise


class Audit:
    """`verdict` says how far the model got: refused, endless, no answer, deadlock or answered."""

    def __init__(self, data):
        self.data = data
        self.kinds, self.acts = Counter(), Counter()
        self.result = None
        witness = Witness()
        with showing(data), witness.listening():
            try:
                self.model = from_text(as_text(data))
                self.simulation = sojourn.Simulation(self.model, watch=witness)
            except sojourn.SojournError as error:
                self.verdict, self.reason = "refused", str(error)
                return
            witness.attach(self.simulation)
            self.ledger = Ledger(json.loads(as_text(data)), self.simulation, witness)
            self.kinds, self.acts = self.ledger.kinds, self.ledger.acts
            self.levels = []
            try:
                self.verdict = self.step_through()
            except sojourn.NoAnswerError as error:
                self.reason = str(error)
                self.verdict = "deadlock" if "deadlock" in str(error) else "no answer"
            if self.verdict == "answered":
                self.check_figures()
                self.check_visit_log()
                endings.check_nothing_was_left_undone(self.ledger)
            elif self.verdict == "deadlock":
                endings.check_deadlock_is_real(self.ledger, self.reason)

    def step_through(self):
        simulation, ledger = self.simulation, self.ledger
        effort = 0
        while True:
            ledger.follow_event()
            effort += len(ledger.jobs) ** 2
            if simulation.parts.rules and ledger.witness.instant_is_over():
                measures.check_readings(ledger)
            self.levels.append((ledger.now, measures.levels_now(ledger)))
            if self.result is None and ledger.witness.run.loop.is_over():
                self.ended_at = ledger.now
                self.result = simulation.result()
            if simulation.ended:
                return "endless" if simulation.plan.is_steady_state else "answered"
            if simulation.events_processed > MOST_EVENTS or effort > MOST_EFFORT:
                return "endless"
            simulation.step()

    def check(self, twin):
        """The other ways of running it, which take longer than all the rest."""
        if self.verdict == "refused":
            return
        with showing(self.data):
            if self.verdict == "answered":
                self.check_pausing()
            if not self.simulation.plan.is_steady_state:
                self.check_other_ways(twin)
            try:
                assert list(sojourn.trace(self.model, events=300))
            except sojourn.NoAnswerError:
                assert self.verdict != "answered"

    def window(self):
        horizon = self.simulation.plan.horizon
        is_cut = self.ledger.witness.run.loop.is_cut or horizon.end == math.inf
        end = min(self.ended_at, horizon.end) if is_cut else horizon.end
        return horizon.warmup, max(end, horizon.warmup)

    def check_figures(self):
        low, high = self.window()
        self.ledger.advance(max(high, self.ledger.now))
        figures = values(self.result)
        own = measures.over_time(self.levels, low, high) | measures.per_job(self.ledger, low, high)
        custom = tuple(f"system.{name}" for name in self.data.get("measures", ()))
        window = Figures(self.ledger, low, high)
        for address, estimate in self.result.items():
            if address.startswith(custom):
                assert address not in own or is_close(estimate.value, own[address]), address
            elif address == "system.last_event_time":
                lasts = [figures[own] for own in figures if own.endswith(".last_event_time")]
                assert sorted(lasts)[-2:] == [estimate.value] * 2, "it is the latest node's"
            else:
                self.check_figure(address, estimate.value, window)
        self.check_intervals(figures, low, high)

    def check_figure(self, address, value, window):
        assert value is None or value >= 0, address
        assert value is None or value <= 1 or self.result.unit(address) != "share", address
        subject, _, metric = address.rpartition(".")
        own = window.of(subject)
        if own and own[metric] is not UNKNOWN:
            tolerance = 0.005 if "_p" in metric else 1e-9
            assert is_close(value, own[metric], tolerance), (address, value, own[metric], window)

    def check_intervals(self, figures, low, high):
        run, series = self.ledger.model["run"], self.result.series
        for address in (address for address in series if address.endswith(".arrivals")):
            assert sum(figures[f"{address} by interval"]) == figures[address], address
        if series and high == run.get("until") and "stop" not in run:
            count = math.ceil((high - low) / run["every"])
            edges = [min(low + number * run["every"], high) for number in range(count + 1)]
            for number in range(count):
                window = Figures(self.ledger, *edges[number : number + 2], number == count - 1)
                for address in series:
                    if address.rpartition(".")[2] not in self.data.get("measures", ()):
                        self.check_figure(address, series[address][number].value, window)

    def check_visit_log(self):
        stays = [stay for stay in self.ledger.stays if not stay.node.is_join]
        log = sojourn.visits(self.model).replace(math.nan, None).to_dict("records")
        rows = sorted(
            (
                (row["job"], row["arrival"], row["station"], row["outcome"], str(row["start"])),
                [row.get(name) or 0 for name in ("service", "setup", "end", "departure")],
            )
            for row in log
        )
        expected = sorted(
            (
                (s.job.label, s.arrived - s.backlog, s.place, OUTCOMES[s.outcome], str(s.start)),
                [s.spent["start"], s.spent["setup"], s.end or 0, s.left],
            )
            for s in stays
        )
        assert [visit for visit, _ in rows] == [visit for visit, _ in expected]
        for (visit, times), (_, own) in zip(rows, expected, strict=True):
            assert "unfinished" in visit or times == pytest.approx(own), visit

    def check_pausing(self):
        simulation = sojourn.Simulation(self.model)
        for time in (0, 4.5, 12):
            if time < self.ended_at:
                simulation.run(until=time)
        assert_same(values(simulation.run()), values(self.result), "pausing")

    def check_other_ways(self, twin):
        ran = outcome(self.model)
        if self.verdict == "answered":
            assert_same(ran, not_withheld(values(self.result)), "running")
            tenth = outcome(from_text(as_text(self.data, "0.1")))
            counts = [address for address in self.result if self.result.unit(address) == "count"]
            assert_same(
                tenth, {address: ran[address] for address in counts}, "a tenth of the times"
            )
            # Which may end at different times, or in a deadlock.
            with suppress(sojourn.NoAnswerError):
                check_replications(self.model, sojourn.run(self.model, replications=3, jobs=1), ran)
        elif self.verdict != "endless":
            assert isinstance(ran, str) and ("deadlock" in ran) == (self.verdict == "deadlock"), ran
        assert twin.outcome(as_text(self.data)) == ran, "compiled and uncompiled differ"
        saved = to_text(self.model)
        assert to_text(from_text(saved)) == saved
        again = outcome(from_text(saved))
        assert again == ran, "saving changed the model"


def check_replications(model, several, ran):
    """The last of a batch is run on an engine that has been used, and reset."""
    assert values(several).keys() == ran.keys()
    row = several.replication_frame().loc[3]
    alone = values(sojourn.Simulation(model, replication=3).run())
    last = {address: None if math.isnan(own) else own for address, own in row.items()}
    assert_same(last, {address: alone[address] for address in last if address in alone}, "alone")


def not_withheld(figures):
    """A `Simulation` has no intervals for what only a second pass can tell, as `run` makes."""
    return {
        address: own
        for address, own in figures.items()
        if not isinstance(own, list) or any(value is not None for value in own)
    }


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
