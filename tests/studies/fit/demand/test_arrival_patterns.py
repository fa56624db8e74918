"""Arrivals from a known process give back its figures, and a replay's waits."""

import numpy as np
import pytest
from studies.fit.demand.made_logs import (
    DAY,
    HOUR,
    appointments,
    clustered,
    fitted,
    in_office_hours,
    office,
    replayed_wait,
    simulated,
    steady,
    switching,
)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    ("made", "servers", "mean", "form"),
    [
        (lambda rng: switching(rng, 6000, [0, 2, 15], [5, 20, 2], [40, 60, 7]), 5, 1, "levels"),
        (lambda rng: switching(rng, 6000, [0, 3], [20, 10], [20, 10]), 3, 1.8, "levels"),
        (lambda rng: np.cumsum(rng.gamma(0.3, 3, 10_000)), 1, 0.6, "gaps"),
        (lambda rng: np.cumsum(rng.gamma(4, 0.25, 6000)), 1, 0.8, "spacing"),
        (lambda rng: np.sort(np.arange(4000) + rng.normal(2, 0.4, 4000)), 1, 0.85, "spacing"),
        (lambda rng: clustered(rng, office(rng, [200] * 25), 2, 20), 5, 170, "levels"),
        (lambda rng: in_office_hours(np.cumsum(rng.gamma(0.4, 150, 9000))), 5, 170, "clusters"),
        (lambda rng: appointments(rng, 30, 0, 1), 1, 780, "spacing"),
        (lambda rng: appointments(rng, 30, 120, 0.9), 1, 850, "spacing"),
    ],
)
def test_uneven_arrivals_wait_as_in_a_replay(rng, made, servers, mean, form):
    times = made(rng)
    service = rng.gamma(4, mean / 4, len(times))
    fit = fitted(times, service, servers=servers)
    source, days = fit.sources["Arrivals"], fit.period.days or 1
    assert not source.is_poisson and getattr(source, form)
    result = simulated(fit, replications=10 + 4 * days)
    wait = np.mean([replayed_wait(times, rng.permutation(service), servers) for _ in range(4)])
    assert result["Service.wait"].value == pytest.approx(wait, rel=0.2)
    assert result["Service.arrivals"].value == pytest.approx(len(times) / days, rel=0.05)


def test_a_short_log_of_bursts_is_not_called_steady(rng):
    times = switching(rng, 1400, [0, 2, 15], [5, 20, 2], [40, 60, 7])
    service = np.ones(len(times))
    wait = simulated(fitted(times, service, servers=5), replications=60)["Service.wait"].value
    assert wait == pytest.approx(replayed_wait(times, service, 5), rel=0.25)


def test_a_long_logs_replay_has_all_its_bursts(rng):
    times = switching(rng, 16_000, [0.5, 4], [200, 50], [1000, 350])
    service = rng.exponential(1, len(times))
    replay = fitted(times, service, servers=4).stations["Service"].replay
    assert replay.jobs == len(times) > 16_000
    assert replay.replayed_wait == pytest.approx(replayed_wait(times, service, 4), rel=0.01)


def test_the_levels_of_a_switching_rate_come_back(rng):
    source = fitted(switching(rng, 20_000, [0.5, 4], [20, 5], [100, 35])).sources["Arrivals"]
    low, high = source.levels[0], source.levels[-1]
    assert [source.rate * own.factor for own in (low, high)] == pytest.approx([0.5, 4], rel=0.1)
    assert (low.mean, high.mean) == pytest.approx((60, 20), rel=0.15)


def test_a_one_off_surge_stays_in_its_own_hour(rng):
    surge = 2 * DAY + rng.uniform(17, 17.5, 200) * HOUR
    fit = fitted(np.sort(np.append(office(rng, [500] * 12), surge)))
    source = fit.sources["Arrivals"]
    assert all(level.factor < 2 for level in source.levels) and "one-off" in source.missing[0]
    assert fit.period.week is None and np.argmax(source.rates) * fit.period.every == 17 * HOUR


@pytest.mark.parametrize("seed", range(12))
def test_plain_poisson_logs_stay_plain(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([40, 300, 3000])
    for times in (
        steady(rng, size),
        steady(rng, size, gap=0.7) // 1,
        office(rng, [size / 4] * rng.integers(2, 30)),
    ):
        fit = fitted(times, columns={"class": rng.choice(["a", "b"], len(times))})
        source, period = fit.sources["Arrivals"], fit.period
        assert source.is_poisson and not (source.class_shares or source.batches or source.missing)
        assert not (period.week or period.busyness) and "controls" not in fit.text
        assert period.every == HOUR if period.days else source.is_steady


def test_busy_and_quiet_days_are_drawn_anew_each_day():
    rng = np.random.default_rng(2)
    fit = fitted(office(rng, 300 * rng.gamma(16, 1 / 16, 80)))
    assert fit.period.week is None and fit.sources["Arrivals"].is_poisson
    assert fit.period.busyness.sd == pytest.approx(0.25, rel=0.2)
    for days in (1, 4):
        arrivals = simulated(fit, 150, until=days * DAY, variance_reduction=False)[
            "system.arrivals"
        ]
        sd = (arrivals.high - arrivals.low) / 2 / 1.98 * 150**0.5
        assert sd / arrivals.value == pytest.approx(0.257 / days**0.5, rel=0.25)


@pytest.mark.parametrize("sd", [0.05, 0.3])
def test_long_spells_are_told_apart_from_busy_days(rng, sd):
    times = switching(rng, 900 * HOUR, [0.006, 0.02], [2 * HOUR, HOUR], [12 * HOUR, 3 * HOUR])
    times = in_office_hours(times)
    factors = rng.gamma(sd**-2, sd**2, 90)
    fit = fitted(times[2.2 * rng.random(len(times)) < factors[(times // DAY).astype(int)]])
    low, high = fit.sources["Arrivals"].levels
    assert high.factor / low.factor == pytest.approx(0.02 / 0.006, rel=0.12)
    assert (low.mean, high.mean) == pytest.approx((7 * HOUR, 2 * HOUR), rel=0.25)
    assert (fit.period.busyness.sd if fit.period.busyness else 0) == pytest.approx(sd, abs=0.06)


@pytest.mark.parametrize("swing", [0, 0.4])
def test_bursts_neither_hide_a_daily_wave_nor_make_one(swing):
    steady_logs = 0
    for rng in map(np.random.default_rng, range(6)):
        times = switching(rng, 3 * DAY, [0.02, 0.07], [600, 300], [9000, 2400])
        share = (1 + swing * np.cos(2 * np.pi * times / DAY)) / (1 + swing)
        steady_logs += fitted(times[rng.random(len(times)) < share]).sources["Arrivals"].is_steady
    assert steady_logs == (0 if swing else 6)


def test_weekdays_that_differ_give_a_week_from_monday(rng):
    volumes = np.array([390, 300, 300, 300, 300, 120, 0])
    times = office(rng, np.tile(volumes, 5))
    fit = fitted(times[times > 2 * DAY])
    assert fit.period.week == [0, 1, 1, 1, 1, 2, -1] and fit.period.busyness is None
    series = simulated(fit, every=DAY).series["system.arrivals"]
    assert [day.value for day in series] == pytest.approx(volumes, rel=0.1)
    assert "none on Sun" in str(fit) and fit.model.run.first_day == "Monday"


def test_a_weekday_may_differ_only_in_its_hours(rng):
    times = office(rng, [300] * 21)
    times += 3 * HOUR * (times // DAY % 7 == 3)
    rates = np.reshape(fitted(times).sources["Arrivals"].rates, (7, 24))
    assert (rates[:, 20] > 0).tolist() == [day == 3 for day in range(7)]


def test_closed_weekends_give_a_week_unless_the_working_days_are_chosen(rng):
    times = office(rng, [200, 200, 200, 200, 200, 0, 0] * 3)
    assert fitted(times).period.week == [0, 0, 0, 0, 0, -1, -1]
    fit = fitted(times, days="mon-fri")
    assert (fit.period.week, fit.period.days, len(fit.period.labels)) == (None, 15, 24)


@pytest.mark.parametrize(("opens", "every"), [(8, HOUR), (8.5, HOUR / 2), (8.25, HOUR / 4)])
def test_the_interval_is_as_fine_as_the_log_shows(rng, opens, every):
    assert fitted(office(rng, [1500] * 6, opens)).period.every == every


def test_a_mix_of_classes_changes_with_the_hour(rng):
    times = office(rng, [400] * 6)
    is_sale = rng.random(len(times)) < np.where(times % DAY < 13 * HOUR, 0.8, 0.2)
    classes = {"class": np.where(is_sale, "sales", "help: 2nd line")}
    fit = fitted(times, rng.exponential(60, len(times)), classes, servers=3)
    result = simulated(fit, 30, until=13 * HOUR)
    assert result["Service[sales].arrivals"].value == pytest.approx(160, rel=0.08)
    assert result["Service.arrivals"].value == pytest.approx(200, rel=0.06)
