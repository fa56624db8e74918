"""A known model is simulated, and its visit log is fitted.

What comes back is compared with what went in.
"""

import numpy as np
import pytest

import sojourn
from sojourn.model.distributions.base import DrawState
from sojourn.model.expressions.scope import Context, Scope
from sojourn.studies.fit.times.durations import fit_times
from support import command, model

CLINIC = """
classes: {urgent: {priority: 0}, routine: {priority: 1}}
sources:
  Door: {rate: 0.5, class: {urgent: 0.3, routine: 0.7}, to: Desk}
stations:
  Desk:
    servers: 2
    service: gamma(shape=2.5, mean=2.8)
    to: {Doctor: 0.5, Lab: 0.3, exit: 0.2}
    per_class: {urgent: {to: Doctor}}
  Doctor:
    servers: 3
    service: lognormal(mean=5, sd=3)
    patience: exponential(mean=30)
    per_class: {urgent: {service: "uniform(4, 10)"}}
  Lab:
    service: exponential(mean=4)
    to: {Doctor: 0.6, exit: 0.4}
run: {until: 20000}
"""


def fitted(text, **options):
    return sojourn.fit(
        sojourn.visits(model(text), seed=1), **{"replications": 5, "jobs": 1} | options
    )


def desk(station, source="rate: 1", run="until: 6000"):
    return (
        f"sources: {{In: {{{source}, to: Desk}}}}\nstations: {{Desk: {{{station}}}}}\nrun: "
        f"{{{run}}}\n"
    )


def test_a_network_is_recovered_from_its_own_visit_log(tmp_path):
    (tmp_path / "clinic.yaml").write_text(CLINIC)
    assert (
        command(
            "trace", tmp_path / "clinic.yaml", tmp_path / "log.csv", "--csv", "--seed", 1
        ).status
        == 0
    )
    found = command(
        "fit", tmp_path / "log.csv", "-o", tmp_path / "fit.yaml", "--json", "--jobs", 1
    ).json
    source, stations = found["sources"]["Arrivals"], found["stations"]
    assert (
        found["left_out"] == []
        and source["to"] == "Desk"
        and source["is_steady"]
        and source["is_poisson"]
    )
    assert source["rate"] == pytest.approx(0.5, rel=0.03)
    assert source["classes"] == pytest.approx({"urgent": 0.3, "routine": 0.7}, abs=0.02)
    assert found["priorities"] == {"urgent": 0, "routine": 1}
    assert {name: own["staffing"]["servers"] for name, own in stations.items()} == {
        "Desk": [2],
        "Doctor": [3],
        "Lab": [1],
    }
    doctor, routes = stations["Doctor"], stations["Desk"]["per_class"]
    for service, family, mean in [
        (stations["Desk"]["service"], "gamma", 2.8),
        (stations["Lab"]["service"], "exponential", 4),
        (doctor["per_class"]["routine"]["service"], "lognormal", 5),
        (doctor["per_class"]["urgent"]["service"], "uniform", 7),
    ]:
        assert (service["family"], service["mean"]) == (family, pytest.approx(mean, rel=0.05))
    assert (doctor["patience"]["family"], doctor["patience"]["mean"]) == (
        "exponential",
        pytest.approx(30, rel=0.12),
    )
    assert doctor["patience"]["naive_mean"] < 6
    assert routes["urgent"]["onward"]["to"] == {"Doctor": 1}
    assert routes["routine"]["onward"]["to"] == pytest.approx(
        {"Doctor": 0.5, "Lab": 0.3, "exit": 0.2}, abs=0.02
    )
    assert stations["Lab"]["onward"]["to"] == pytest.approx({"Doctor": 0.6, "exit": 0.4}, abs=0.03)
    truth, again = (
        sojourn.run(sojourn.load(tmp_path / name), seed=2, replications=10, jobs=1)
        for name in ("clinic.yaml", "fit.yaml")
    )
    for address in (
        "system.response",
        "Desk.wait",
        "Doctor.wait",
        "Doctor[urgent].wait",
        "Doctor.abandon_fraction",
    ):
        assert again[address].value == pytest.approx(truth[address].value, rel=0.2)
        compared = found["comparison"][address]
        assert compared["simulated"]["value"] == pytest.approx(compared["log"], rel=0.15)


@pytest.mark.parametrize("server", [None, "none"])
def test_rates_and_shifts_are_recovered_by_time_of_day(server):
    rate = 'rate: "timetable([6, 30, 14], every=8 * hour, repeat=day) / hour"'
    station = (
        'service: exponential(mean=8), servers: "timetable([2, 5, 3], every=8 * hour, repeat=day)"'
    )
    fit = fitted(
        "time_unit: min\n" + desk(station, rate, "stop: {time: 20 * day}"),
        unit="min",
        server=server,
    )
    assert fit.period.days == 20
    assert 60 * np.reshape(fit.sources["Arrivals"].rates, (3, 8)).mean(axis=1) == pytest.approx(
        [6, 30, 14], rel=0.08
    )
    assert np.median(
        np.reshape(fit.stations["Desk"].staffing.servers, (3, 8)), axis=1
    ).tolist() == [2, 5, 3]
    wait = fit.comparison["Desk.wait"]
    assert wait.simulated.value == pytest.approx(wait.log, rel=0.5)


def test_patience_that_is_not_exponential_gets_its_shape():
    station = 'service: exponential(mean=1.2), patience: "weibull(3, 4)"'
    patience = fitted(desk(station), simulate=False).stations["Desk"].patience
    truth = 4 * (-np.log1p(-patience.plots.probabilities)) ** (1 / 3)
    assert patience.family == "weibull"
    assert patience.plots.fitted_quantiles[10:] == pytest.approx(truth[10:], rel=0.06)
    assert patience.plots.observed_quantiles[10:90] == pytest.approx(truth[10:90], rel=0.08)


def test_a_timeout_is_a_constant_patience():
    assert fitted(desk("service: exponential(mean=1), patience: 2"), simulate=False).model[
        "Desk"
    ].patience in (2, "2")


def test_capacity_groups_and_pauses_are_recovered():
    fit = fitted(
        desk(
            "service: exponential(mean=1), servers: 2, capacity: 5, unavailable: 0.25",
            "rate: 0.5, batch: 3",
        )
    )
    station = fit.stations["Desk"]
    assert (station.capacity, station.staffing.servers, fit.sources["Arrivals"].batches) == (
        5,
        [2],
        {3: 1},
    )
    assert station.staffing.unavailable.mean == pytest.approx(0.25, rel=0.1)
    for metric in ("drop_fraction", "wait", "arrivals"):
        compared = fit.comparison[f"Desk.{metric}"]
        assert compared.simulated.value == pytest.approx(compared.log, rel=0.1)


def test_retries_and_changes_of_class_are_recovered():
    fit = fitted(
        """
        classes: {new: {}, known: {}}
        sources: {In: {rate: 1, class: new, to: Desk}}
        stations:
          Desk:
            service: 0.8
            patience: exponential(mean=3)
            on_abandon: {Pause: 0.4, exit: 0.6}
            becomes: known
            to: Pay
          Pause: {servers: inf, service: exponential(mean=10), to: Desk}
          Pay: {service: 0.1}
        run: {until: 4000}
        """
    )
    assert fit.stations["Desk"].onward.on_abandon == pytest.approx(
        {"Pause": 0.4, "exit": 0.6}, abs=0.05
    )
    assert fit.stations["Desk"].per_class["new"].onward.becomes == {"known": 1}
    assert fit.sources["Arrivals"].rate == pytest.approx(1, rel=0.05)


def test_arrivals_that_are_not_poisson_keep_their_gaps():
    source = fitted(desk("service: 0.5", 'interarrival: "erlang(4, 1)"'), simulate=False).sources[
        "Arrivals"
    ]
    assert not source.is_poisson and source.gaps.expression.startswith("erlang(k=4")


def test_rounded_poisson_arrivals_are_not_taken_for_groups():
    log = (
        sojourn.visits(model(desk("service: 0.1", "rate: 2", "until: 3000")), seed=1)[["arrival"]]
        // 1
    )
    source = sojourn.fit(log, simulate=False).sources["Arrivals"]
    assert source.is_poisson and not source.batches and source.rate == pytest.approx(2, rel=0.05)


def draw(expression, count, seed=1):
    return (
        Scope(Context())
        .evaluate(expression, ())
        .draw(DrawState(np.random.default_rng(seed)), count)
    )


@pytest.mark.parametrize(
    ("truth", "family"),
    [
        ("exponential(mean=3)", "exponential"),
        ("sometimes(0.7, exponential(mean=3))", "exponential"),
        ("erlang(3, 5)", "erlang"),
        ("gamma(0.5, 2000)", "gamma"),
        ("lognormal(0.004, 0.006)", "lognormal"),
        ("weibull(2, 5)", "weibull"),
        ("normal(10, 1)", "normal"),
        ("uniform(2, 6)", "uniform"),
        ("triangular(1, 2, 8)", "triangular"),
        ("pareto(5, 2)", "pareto"),
        ("hyperexponential([1, 10], [0.8, 0.2])", "hyperexponential"),
        ("mixture([normal(5, 1), lognormal(30, 10)], [0.6, 0.4])", "empirical"),
        ("discrete([1, 4], [0.8, 0.2])", "empirical"),
    ],
)
def test_a_distribution_is_recognised_and_keeps_its_moments(truth, family):
    values = draw(truth, 20_000)
    found = fit_times(values)
    written = Scope(Context()).evaluate(found.expression, ())
    assert found.family == family
    assert written.moment(1) == pytest.approx(values.mean(), rel=0.005)
    assert written.moment(2) == pytest.approx(np.mean(values**2), rel=0.1)
    assert found.plots.fitted_shares == pytest.approx(found.plots.observed_shares, abs=0.015)
    assert found.plots.fitted_quantiles[40:95] == pytest.approx(
        found.plots.observed_quantiles[40:95], rel=0.1
    )


def test_times_rounded_to_whole_units_still_show_their_family():
    assert fit_times(draw("lognormal(12, 6)", 5000).round()).family == "lognormal"
