"""Logs of stations whose structure is known give that structure back, however coarse the clock."""

from functools import cache

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.formats.model_file import from_text
from sojourn.studies.fit.stations.structure import search

SERVICE = "service: exponential(mean=300)"
CLASSES = "classes: {a: {}, b: {}}"
MIX = "class: {a: 0.4, b: 0.6}"
SHIFTS = [6] * 8 + [8] * 8 + [5] * 8


@cache
def truth(station, source="", top="", days=3):
    return from_text(
        f"time_unit: s\n{top}\nsources: {{In: {{rate: 1/min, to: Service, {source}}}}}\n"
        f"stations: {{Service: {{{station}}}}}\nrun: {{stop: {{time: {days} * day}}}}\n"
    )


def log_of(network, seed=1, step=1, named=True):
    visits = sojourn.visits(network, seed=seed).query("outcome != 'unfinished'")
    log = visits[["outcome", "class", *["server"] * named]].dropna(axis=1, how="all")
    times = {"arrival": visits.arrival, "start": visits.start, "end": visits.departure}
    return log.assign(**{name: values // step * step for name, values in times.items()})


def fit_of(log, **options):
    return sojourn.fit(log, unit="s", simulate=False, **options)


def found(station, source="", top="", days=3, **how):
    return fit_of(log_of(truth(station, source, top, days), **how)).stations["Service"]


def figures(network, *metrics, **options):
    result = sojourn.run(network, seed=2, replications=12, jobs=1, **options)
    return [result[f"Service{metric}"].value for metric in metrics]


CLOCKS = pytest.mark.parametrize(
    ("step", "named"), [(1, True), (1, False), (60, True), (60, False)]
)


@CLOCKS
@pytest.mark.parametrize("seed", range(4))
def test_a_plain_queue_stays_plain_at_any_size_and_load(seed, step, named):
    rng = np.random.default_rng([seed, step, named])
    servers, load = int(rng.choice([1, 2, 5, 12, 30])), rng.uniform(0.7, 0.95)
    keys = f"servers: {servers}, service: 'gamma(2, {60 * servers * load:.1f})'"
    station = found(keys, days=rng.choice([1.5, 4]), seed=seed, step=step, named=named)
    staffing = station.staffing
    assert (staffing.servers, staffing.unavailable, staffing.ring) == ([servers], None, None)
    assert (station.order.discipline, staffing.by_day, staffing.crews) == ("fifo", None, [])
    assert station.replay.reproduces and station.replay.error < 0.01


@CLOCKS
def test_shifts(step, named):
    keys = f"{SERVICE}, servers: 'timetable([6, 8, 5], every=8 * hour, repeat=day)'"
    assert found(keys, step=step, named=named).staffing.servers == SHIFTS


@CLOCKS
def test_a_pause_is_not_taken_for_a_server_less(step, named):
    keys = f"servers: 7, {SERVICE}, unavailable: exponential(mean=45)"
    staffing = found(keys, step=step, named=named).staffing
    assert (staffing.servers, staffing.ring) == ([7], None)
    assert staffing.unavailable.mean == pytest.approx(45, rel=0.12)


def test_a_pause_may_be_longer_than_the_service():
    staffing = found("servers: 7, service: 120, unavailable: 'gamma(3, 220)'").staffing
    assert (staffing.servers, staffing.unavailable.mean) == ([7], pytest.approx(220, rel=0.08))


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("holds", [True, False])
def test_ringing_beside_a_queue(holds, named):
    keys = f"servers: 7, {SERVICE}, min_wait: 'gamma(4, 20)'" + ", unavailable: 20" * holds
    staffing = found(keys, named=named).staffing
    assert (staffing.servers, staffing.ring.mean) == ([7], pytest.approx(20, rel=0.1))
    pause = staffing.unavailable.mean if staffing.unavailable else 0
    assert pause == pytest.approx(20 * holds, abs=2)


def test_a_wait_that_is_all_ringing_keeps_its_agents_and_counts_in_the_service_level():
    keys = "servers: 8, pick: random, service: 'uniform(30, 420)', min_wait: 'uniform(10, 124)'"
    network = sojourn.changed(truth(keys, days=5), {"In.rate": "8/h"})
    fit = fit_of(log_of(network))
    assert fit.stations["Service"].staffing.servers == [8]
    changes = {"Service.target_wait": 67, "Service.servers": 20}
    assert figures(fit.model, ".wait", ".service_level", set=changes) == pytest.approx(
        [67, 0.5], rel=0.1
    )


def test_the_same_short_delay_for_each_job_is_no_pause():
    arrival = 1200.0 * np.arange(30)
    log = pandas.DataFrame({"arrival": arrival, "start": arrival + 50, "end": arrival + 350})
    staffing = fit_of(log.assign(server="Ann")).stations["Service"].staffing
    assert (staffing.servers, staffing.ring.mean, staffing.unavailable) == ([1], 50, None)


def test_wrap_up_and_ring_columns_hold_the_server():
    log = log_of(truth(f"servers: 7, {SERVICE}, unavailable: 40, min_wait: 10"))
    log = log.assign(**{"ring time": 10, "wrap time": 30})
    staffing = fit_of(log).stations["Service"].staffing
    assert (staffing.servers, staffing.ring.mean, staffing.unavailable.mean) == ([7], 10, 40)


@pytest.mark.parametrize("step", [1, 60])
@pytest.mark.parametrize(
    ("patience", "family", "tenth", "median"),
    [("exponential(mean=400)", "exponential", 42, 277), ("weibull(2, 300)", "weibull", 97, 250)],
)
def test_the_shape_of_patience(patience, family, tenth, median, step):
    station = found(f"servers: 5, {SERVICE}, patience: '{patience}'", step=step)
    drawn = sojourn.Station("S", service=station.patience.expression).sample_service(20_000, rng=1)
    assert station.hang_ups is None and (station.patience.family == family or step == 60)
    assert np.percentile(drawn, 10) == pytest.approx(tenth, rel=0.15)
    assert np.median(drawn) == pytest.approx(median, rel=0.08)


EARLY = "start_if: not job.x, patience: 0 if job.x else exponential(mean=400)"


@pytest.mark.parametrize(
    ("keys", "source"),
    [
        (EARLY, "attributes: {x: 'uniform(0, 1) < 0.08'}"),
        ("patience: 'sometimes(0.7, exponential(mean=400))'", ""),
        ("patience: 'mixture([uniform(20, 40), uniform(400, 500)], [0.3, 0.7])'", ""),
    ],
)
def test_those_who_give_up_respond_rightly_to_more_servers(keys, source):
    network = truth(f"servers: 5, {SERVICE}, {keys}", source, days=5)
    fitted, metrics = fit_of(log_of(network)).model, (".abandon_fraction", ".time_to_abandon")
    for servers in (5, 7):
        changes = {"Service.servers": servers}
        assert figures(fitted, *metrics, set=changes) == pytest.approx(
            figures(network, *metrics, set=changes), rel=0.25
        )


@pytest.mark.parametrize("step", [1, 60])
@pytest.mark.parametrize(
    ("keys", "discipline", "amounts"),
    [
        ("", "fifo", []),
        ("per_class: {b: {priority: -1}}", "priority", [1, 0]),
        ("priority: now, per_class: {a: {priority: now - 240}}", "head_start", [240, 0]),
        ("discipline: lifo", "lifo", []),
        ("discipline: random", "random", []),
        ("discipline: shortest_first", "shortest_first", []),
    ],
)
def test_the_order_of_service(keys, discipline, amounts, step):
    station = found(f"servers: 6, {SERVICE}, {keys}", MIX, CLASSES, step=step)
    assert (station.staffing.servers, station.order.discipline) == ([6], discipline)
    assert [rank.amount for rank in station.order.ranks] == pytest.approx(amounts, abs=0.5, rel=0.1)


def test_a_priority_column_that_is_filled_in_only_for_those_who_queue():
    keys = f"servers: 6, {SERVICE}, priority: now, per_class: {{a: {{priority: now - 200}}}}"
    log = log_of(truth(keys, MIX, CLASSES))
    levels = np.where(log.pop("class") == "a", 2, 1) * (log.start > log.arrival)
    written = fit_of(log.assign(priority=levels)).model["Service"].priority
    heads = sojourn.Station("S", service=written.removeprefix("now - ")).sample_service(5000, rng=1)
    assert (heads.max() - heads.min(), np.mean(heads == heads.max())) == pytest.approx(
        (200, 0.4), rel=0.1
    )


@pytest.mark.parametrize("step", [1, 60])
def test_skills(step):
    teams = "{A: {count: 2, classes: [a]}, B: {count: 3, classes: [b]}, C: {count: 2}}"
    network = truth(f"{SERVICE}, servers: {teams}", MIX, CLASSES)
    fit = fit_of(log_of(network, step=step))
    crews = fit.stations["Service"].staffing.crews
    assert [(own.servers, own.classes) for own in crews] == [
        ([2], ["a"]),
        ([3], ["b"]),
        ([2], None),
    ]
    waits = "[a].wait", "[b].wait"
    assert figures(fit.model, *waits) == pytest.approx(figures(network, *waits), rel=0.3)


@pytest.mark.parametrize(("source", "top"), [("", ""), (MIX, CLASSES)])
def test_servers_of_different_speeds(source, top):
    teams = "{A: {count: 3, service: 'gamma(4, 200)'}, B: {count: 3, service: 'gamma(4, 450)'}}"
    network = truth(f"pick: longest_idle, servers: {teams}", source, top)
    fit = fit_of(log_of(network))
    quick, slow = fit.stations["Service"].staffing.crews
    assert (quick.servers, slow.servers) == ([3], [3])
    assert quick.speed / slow.speed == pytest.approx(450 / 200, rel=0.08)
    metrics = ".utilization", ".response"
    assert figures(fit.model, *metrics) == pytest.approx(figures(network, *metrics), rel=0.1)


def test_servers_that_hold_several_jobs_at_once():
    log = log_of(truth(f"servers: 6, {SERVICE}"))
    chats = log.assign(server=[f"agent {n % 2}" for n in pandas.factorize(log.server)[0]])
    staffing = fit_of(chats).stations["Service"].staffing
    assert (staffing.servers, staffing.at_once) == ([6], 3)


@pytest.mark.parametrize("named", [True, False])
def test_staffing_that_differs_from_day_to_day(named):
    servers = "timetable([6, 5, 8, 6, 6, 5, 6, 8], every=day)"
    network = truth(f"{SERVICE}, servers: '{servers}', patience: 900", days=8)
    fit = fit_of(log_of(network, named=named))
    staffing = fit.stations["Service"].staffing
    assert set(staffing.servers) == {6} and staffing.by_day.shares == [0.25, 0.5, 0.25]
    result = sojourn.run(fit.model, seed=1, replications=40, jobs=1)
    assert set(result.replication_frame()["Service.servers"].round()) == {5, 6, 8}


def test_a_long_log_is_replayed_in_part_with_the_jobs_that_were_already_there(monkeypatch):
    monkeypatch.setattr("sojourn.studies.fit.stations.structure.search.MOST_REPLAYED", 1200)
    station = found("servers: 30, service: exponential(mean=1700)")
    assert station.staffing.servers == [30] and station.replay.jobs <= search.MOST_REPLAYED
    assert station.replay.error < 0.01


def test_with_no_waits_the_replay_is_the_reference():
    arrival = np.repeat(100.5 * np.arange(50), 4) + np.tile(np.arange(4) / 1000, 50)
    log = pandas.DataFrame({"arrival": arrival, "duration": 10})
    replay = fit_of(log, servers=2).stations["Service"].replay
    assert (replay.wait, replay.replayed_wait) == (None, pytest.approx(5, rel=0.01))


@pytest.mark.parametrize("seed", range(3))
def test_a_station_that_coped_is_not_overloaded_though_its_servers_take_breaks(seed):
    breaks = "breakdown: {uptime: exponential(mean=3000), repair: 900, job: finish}"
    network = truth(f"servers: 3, service: exponential(mean=125), {breaks}")
    station = fit_of(log_of(network, seed, 60, named=seed > 0)).stations["Service"]
    pause = station.staffing.unavailable.mean if station.staffing.unavailable else 0
    assert (station.service.mean + pause) / 60 < np.mean(station.staffing.servers)


def test_servers_that_follow_a_days_volume():
    volumes = "timetable([1, 0.5, 1.5, 1, 0.5, 2, 1.5, 0.5, 1, 2], every=day)"
    keys = f"{SERVICE}, servers: '6 * {volumes}'"
    network = sojourn.changed(truth(keys, days=10), {"In.rate": f"{volumes} / min"})
    fit = fit_of(log_of(network))
    assert fit.stations["Service"].staffing.by_day.follows == pytest.approx(1, abs=0.1)
    assert figures(fit.model, ".utilization") == pytest.approx([5 / 6], rel=0.06)


def test_weekends_get_their_own_servers():
    week = "timetable([1, 0.5], at=[0, 5 * day], repeat=7 * day)"
    keys = f"service: exponential(mean=1200), servers: '4 * {week}'"
    log = log_of(sojourn.changed(truth(keys, days=21), {"In.rate": f"{week} / (6 * min)"}))
    for name in ("arrival", "start", "end"):
        log[name] = pandas.Timestamp("2024-03-04") + pandas.to_timedelta(log[name], unit="s")
    assert fit_of(log).stations["Service"].staffing.servers == [4] * 120 + [2] * 48


def test_a_timetable_ends_at_closing_time_and_its_last_servers_empty_the_queue():
    hours = "at=[0, 8h, 12h, 16h], repeat=day"
    keys = f"{SERVICE}, servers: 'timetable([0, 6, 3, 0], {hours})', stay_until_empty: true"
    rate = f"timetable([0, 1, 0.55, 0], {hours}) / min"
    network = sojourn.changed(truth(keys, days=10), {"In.rate": rate})
    fitted = fit_of(log_of(network)).model
    assert figures(fitted, ".utilization") == pytest.approx(
        figures(network, ".utilization"), rel=0.04
    )
    assert figures(fitted, ".wait_max")[0] < 2 * 3600
