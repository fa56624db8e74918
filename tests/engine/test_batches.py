"""A replication in a batch equals the same replication alone, on a kernel that has never run."""

import os
import random
import re
from collections import Counter

import numpy as np
import pytest
from engine.generated.builder import Builder, TiedBuilder, as_text
from engine.generated.twin import SHORT_FUSES

import sojourn
from sojourn.engine import batches, watchdog
from sojourn.engine.batches import BatchRunner
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.fields import FIELDS, JOB_FIELDS, READING_FIELDS
from sojourn.engine.kernel.runs.snapshot import Snapshot
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.engine.tallies import take_tallies
from sojourn.formats.model_file import from_text
from sojourn.model.planning.validation import validate

MODELS = int(os.environ.get("SOJOURN_MODELS", "40"))
SIZE = 8


@pytest.fixture(autouse=True)
def short_fuses(monkeypatch):
    for name, events in SHORT_FUSES.items():
        monkeypatch.setattr(watchdog, name, events)


@pytest.fixture
def builds(monkeypatch):
    """The size of each group for which a model was compiled to the end."""
    sizes = []

    class Counted(batches.CompiledModel):
        def run_batch(self, table, poll):
            sizes.append(len(self.draws.indices))
            return super().run_batch(table, poll)

    monkeypatch.setattr(batches, "CompiledModel", Counted)
    return sizes


def scaled_plan(text):
    return ScaledPlan.of(validate(from_text(text)))


def outcome(runner, indices):
    """Each replication's tallies by index and the batch's histograms, or why there are none."""
    found, events = {}, 0
    try:
        for tallies in runner.run(indices, lambda: None):
            events += tallies.events
            for row, index in enumerate(tallies.indices):
                values = tallies.values[row, : tallies.periods[row]].tolist()
                found[index] = [values, tallies.simulated_times[row]]
                if tallies.aftermaths is not None:
                    found[index] += [tallies.aftermaths[row].tolist(), tallies.unreached[row]]
    except sojourn.SojournError as error:
        return str(error)
    counts = Counter(events=events)
    for key, bins in runner.histograms.items():
        for own in filter(None, (bins, runner.table.open_stretches.get(bins))):
            counts.update({(key, n): weight for n, weight in zip(*own.filled(), strict=True)})
    return found, counts


def check(scaled, size=SIZE):
    """Returns how the replications ended alone: a message for each that failed, and else None."""
    alone = [outcome(BatchRunner(scaled, 1), range(index, index + 1)) for index in range(size)]
    endings = [own if isinstance(own, str) else None for own in alone]
    runner = BatchRunner(scaled, 1)
    for indices in (range(size // 2, size), range(size), range(1, size - 1)):
        together = outcome(runner, indices)
        if failures := [endings[index] for index in indices if endings[index]]:
            assert together == failures[0]
            runner = BatchRunner(scaled, 1)
            continue
        assert together[0] == {index: alone[index][0][index] for index in indices}
        counts = sum((alone[index][1] for index in indices), Counter())
        assert dict(+together[1]) == pytest.approx(dict(counts), rel=1e-12)
    return endings


def with_drawn_times(text, rng):
    """Makes some of a generated model's fixed times differ by replication, in every kind of key."""

    def drawn(found):
        if rng.random() < 0.7:
            return found[0]
        return f'"{found[1]}": "once(uniform({found[2]}, {int(found[2]) + 1}))"'

    keys = "service|interarrival|patience|first|target_wait|target_response|uptime|repair"
    return re.sub(rf'"({keys}|unavailable)": (\d+)\b', drawn, text)


@pytest.mark.parametrize("once", ["none", "as generated", "more"])
@pytest.mark.parametrize("builder", [Builder, TiedBuilder])
def test_generated_models(builder, once):
    endings = Counter()
    for seed in range(MODELS):
        rng = random.Random(seed)
        text = as_text(builder(rng.randrange).model())
        if once == "none":
            text = re.sub(r"once\(empirical\(\[\d+, (\d+)\]\)\)", r"\1", text)
        elif once == "more":
            text = with_drawn_times(text, rng)
        try:
            scaled = scaled_plan(text)
        except sojourn.SojournError:
            continue
        if not scaled.plan.is_steady_state:
            endings.update(check(scaled))
    assert endings[None] >= 0.6 * MODELS * SIZE


def desk(source="", station="", run="", service="exponential(mean=2)", rate="0.5"):
    return scaled_plan(f"""
parameters: {{x: "once(uniform(1, 2))"}}
sources:
  In: {{rate: "{rate}", limit: 70, to: Desk, {source}}}
stations:
  Desk: {{service: "{service}", {station}}}
run: {{{run}}}
""")


SERVICES = [
    "x",
    "x + uniform(0, x)",
    "ceil(exponential(mean=x))",
    "exponential(rate=1 / x) + gamma(shape=x + 1, mean=1) + 0.5",
    "lognormal(mean=x, sd=x / 2)",
    "normal(3 * x, 1.2)",
    "truncate(exponential(mean=x), high=4 * x)",
    "clamp(pareto(shape=2 + x, minimum=x), high=5)",
    "weibull(shape=x, scale=x)",
    "triangular(0, x, 3)",
    "x * empirical([1, 2])",
    "x * discrete([1, 2], [0.5, 0.5])",
    "once(exponential(mean=x))",
    "once(normal(3, 1.2))",
    "once(mixture([1, uniform(2, 3)], [0.5, 0.5])) + uniform(0, 1)",
    "once(sequence([1, 2, 3, 4, 5, 6, 7, 8]))",
]


@pytest.mark.parametrize(
    "keys",
    [
        *({"service": service} for service in SERVICES),
        {"rate": "x / 4"},
        {"rate": "timetable([0.2, 0.6], every=10, repeat=20) * x"},
        {"source": "first: x, until: 50 * x"},
        {"station": "target_wait: x, target_response: 2 * x, patience: 3 * x"},
        {"station": 'discipline: "round_robin(quantum=x, overhead=x / 10)"'},
        {"station": "breakdown: {uptime: exponential(mean=9 * x), repair: x}"},
    ],
    ids=str,
)
def test_times_and_rates_that_once_gives_need_no_second_build(keys, builds):
    assert check(desk(**keys)) == [None] * SIZE
    assert builds[SIZE:] == [SIZE // 2, SIZE, SIZE - 2]


def test_a_count_that_once_gives_needs_one_build_for_each_value(builds):
    scaled = desk(station='servers: "once(empirical([1, 2, 3]))"', service="exponential(mean=x)")
    assert check(scaled) == [None] * SIZE
    builds.clear()
    outcome(BatchRunner(scaled, 1), range(60))
    assert len(builds) == 3


@pytest.mark.parametrize(
    "keys",
    [
        {"station": "to: {Desk: x / 10, exit: 1 - x / 10}"},
        {"station": "balk: {1: x / 2}"},
        {"station": 'servers: "timetable([1, 2], every=5 * x, repeat=10 * x)"'},
        {"service": "min(x, 1.5) + sometimes(x / 2, 1)"},
        {"run": "stop: {departures: {Desk: 9}}, every: 5"},
        {"run": "stop: {time: 30}, warmup: 4"},
        {"run": "every: 7"},
    ],
    ids=str,
)
def test_other_uses_of_once_and_runs_that_are_cut(keys):
    assert check(desk(**keys)) == [None] * SIZE


DEADLOCK = """
sources:
  In: {rate: 1, limit: 5, to: A}
stations:
  A: {service: "exponential(mean=0.3)", capacity: 1, when_full: block, to: B}
  B: {service: "exponential(mean=0.3)", capacity: 1, when_full: block, to: {A: 0.2, exit: 0.8}}
"""
FAILING = {
    "deadlock": lambda: scaled_plan(DEADLOCK),
    "can't be negative": lambda: desk(service="once(sequence([2, 2, 3, 3, 1, 0.5, 3, 3])) - 1.5"),
    "no value for replication": lambda: desk(service="once(sequence([1, 2, 3, 4, 5]))"),
    "which is the limit": lambda: desk(
        run="max_jobs: 14", station='servers: "once(discrete([1, 2, 3], [0.3, 0.3, 0.4]))"'
    ),
}


@pytest.mark.parametrize("words", FAILING)
def test_a_failure_in_the_middle_of_a_batch_is_the_earliest_replications(words):
    endings = check(FAILING[words](), 24)
    assert None in endings
    assert any(words in ending for ending in endings if ending)


def test_a_table_that_fills_up_loses_nothing(monkeypatch):
    scaled = desk(run="every: 7", service="x")
    whole = outcome(BatchRunner(scaled, 1), range(SIZE))
    monkeypatch.setattr(batches, "MOST_CELLS", 10_000)
    assert len(list(BatchRunner(scaled, 1).run(range(SIZE), lambda: None))) > 1
    assert outcome(BatchRunner(scaled, 1), range(SIZE)) == whole


def test_a_snapshot_refuses_what_it_could_not_restore():
    with pytest.raises(TypeError, match="can't restore a set"):
        Snapshot([[{"jobs": set()}]], lasting=())


def test_each_field_is_written_under_its_own_name():
    simulation = sojourn.Simulation(
        from_text("""
sources:
  In: {rate: 2, to: Desk}
stations:
  Desk: {service: "exponential(mean=1)", servers: 2, capacity: 6, patience: 2, balk: {3: 0.5},
         target_wait: 0.5, target_response: 1, unavailable: 0.1, preempt: resume, to: Next}
  Next: {service: 0.6, capacity: 1, when_full: block}
"""),
        seed=1,
    )
    simulation.run(until=500)
    model, table = simulation._run, TallyTable(10**6)
    model.loop.write(table, 0, 0.0)
    rows = take_tallies(table, len(model.context.meters), 1.0).values[0, 0]
    for meter, row in zip(model.context.meters, rows, strict=True):
        written = dict(zip(FIELDS, row, strict=True))
        reading = meter.read(model.system.now, False)
        assert all(written[name] == getattr(reading, name) for name in READING_FIELDS)
        if hasattr(meter, "tally"):
            assert all(written[name] == getattr(meter.tally, name) for name in JOB_FIELDS)
    assert np.count_nonzero(rows.any(axis=0)) == len(JOB_FIELDS + READING_FIELDS)
