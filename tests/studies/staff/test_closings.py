"""No plan leaves jobs to wait at a closed door, and a target out of reach is explained."""

import pytest

import sojourn
from sojourn.model.changes import changed
from support import model

# Three jobs come just before closing at 10:00. One server starts them at 09:50, 10:10 and 10:30.
DESK = """
time_unit: min
sources:
  Door: {{times: {times}, to: Desk}}
stations:
  Desk: {{service: 20, target_wait: {target}}}
run: {{clock: "08:00", first_day: Mon}}
"""
ONE_DAY = [0, 25, 60, 85, 110, 110, 110]
TWO_DAYS = [*ONE_DAY, *(time + 1440 for time in ONE_DAY)]
# M/M/c for two hours of each day.
SHOP = """
time_unit: min
sources:
  In: {{rate: "timetable([{rates}, 0], every=1h, repeat=1 day) / hour", to: Desk}}
stations:
  Desk: {{service: exponential(mean=6), target_wait: 3}}
run: {{clock: "08:00", warmup: 1 day, until: 2 day}}
"""


def staff(text, **question):
    return sojourn.staff(model(text), **{"seed": 1, "jobs": 1} | question)


@pytest.mark.parametrize("shifts", [None, "2h at 08:00"])
def test_two_days_are_staffed_and_paid_as_one_day_twice(shifts):
    question = {"every": 60, "require": "service_level >= 60%", "shifts": shifts}
    found = staff(DESK.format(times=TWO_DAYS, target=1), **question)
    assert found.servers == [1, 1, *[0] * 22, 1, 1]
    assert found.hours_after_closing == pytest.approx(2 * 50 / 60)
    assert found.hours == pytest.approx(2 * (2 + 50 / 60))
    assert sojourn.run(found.model, jobs=1)["Desk.wait_max"].value == 40
    assert "stay until nobody is waiting" in str(found)

    again = sojourn.staff(found.model, **question, jobs=1)
    assert again.before.hours == pytest.approx(found.hours)


def test_the_hours_of_an_old_timetable_are_those_that_a_run_gives():
    text = DESK.format(times=TWO_DAYS, target=1).replace(
        "service: 20", 'servers: "timetable([1, 0, 1, 0], at=[0, 5h, 24h, 28h])", service: 20'
    )
    assert staff(text, every=60, require="service_level >= 60%", until="2 day").before.hours == 9


def test_an_old_timetable_that_repeats_each_day_is_compared_over_several():
    old = 'servers: "timetable([1, 0], at=[0, 2h], repeat=1 day)", stay_until_empty: true'
    text = DESK.format(times=TWO_DAYS, target=1).replace("service: 20", f"{old}, service: 20")
    found = staff(text, every=60, require="service_level >= 60%")
    assert found.before.hours == pytest.approx(2 * 170 / 60)


@pytest.mark.parametrize(
    ("stations", "team"),
    [
        ("Desk: {service: 20, target_wait: 15}", "Desk"),
        ("Desk: {service: 20, target_wait: 15, shift_end: resume}", "Desk"),
        ("Desk: {service: 20, target_wait: 15, uses: Clerks}\npools: {Clerks: 1}", "Clerks"),
    ],
)
def test_the_staffed_model_has_the_hours_and_utilization_of_the_plan(stations, team):
    text = DESK.replace("Desk: {{service: 20, target_wait: {target}}}", "{stations}")
    text = text.format(times=TWO_DAYS, stations=stations)
    found = staff(text, every=60, require="Desk.service_level >= 25%", station=team, until="2 day")
    assert found.hours == pytest.approx(2 * 170 / 60)
    applied = changed(model(text), found.proposals()[0].changes)
    for staffed in found.model, applied:
        result = sojourn.run(staffed, until="2 day", jobs=1)
        assert result[f"{team}.servers"].value * 48 == pytest.approx(found.hours)
        assert result[f"{team}.utilization"].value == pytest.approx(7 * 20 / 170)


def test_a_later_station_waits_for_those_who_are_still_on_their_way():
    text = SHOP.format(rates="30, 30").replace(
        "target_wait: 3}",
        "target_wait: 3, to: Walk}\n  Walk: {servers: inf, service: 1, to: Till}\n"
        "  Till: {service: exponential(mean=3), target_wait: 3}",
    )
    require = ["Desk.service_level>=70%", "Till.service_level>=70%"]
    found = staff(text, require=require, replications=50)
    assert sojourn.run(found.model, replications=1000, seed=2, jobs=1)["Till.wait_max"].high < 30


def test_the_hours_of_servers_who_follow_a_rule_are_those_simulated():
    rule = 'servers: "helpers + timetable([1, 0, 1], at=[0, 2h, 24h])", service: 1'
    text = DESK.format(times=TWO_DAYS, target=5).replace("service: 20", rule)
    text, question = text + "variables: {helpers: 1}", {"every": 60, "require": "wait <= 5"}
    assert staff(text, **question, until="26h").before.hours == pytest.approx(26 + 2 + 2)
    assert staff(text, **question).before is None


def test_people_stay_for_as_long_as_the_queue_lasts():
    crowd = [0, 25, 50, *[55] * 12]
    times = [*crowd, *(time + 1440 for time in crowd)]
    found = staff(DESK.format(times=times, target=1), every=60, require="service_level >= 20%")
    assert found.servers[:3] == [1, 0, 0]
    assert sojourn.run(found.model, jobs=1)["Desk.wait_max"].value == 15 + 11 * 20


def test_work_that_may_wait_for_a_day_is_left_until_the_morning():
    found = staff(DESK.format(times=TWO_DAYS, target="1 day"), every=60, require="service_level>=1")
    assert "stay until" not in str(found)


def test_nobody_waits_overnight_in_a_timetable_that_repeats():
    found = staff(SHOP.format(rates="30, 30"), require="service_level>=70%", replications=200)
    assert found.every == 60 and found.servers[2:] == [0] * 22
    fresh = sojourn.run(found.model, replications=300, seed=2, jobs=1)
    assert fresh["Desk.wait_max"].high < 60
    assert found.hours == pytest.approx(24 * fresh["Desk.servers"].value, rel=0.01)
    assert found.hours * fresh["Desk.utilization"].value == pytest.approx(6, rel=0.03)


@pytest.mark.parametrize(("hours", "starts"), [(2, {0, 60}), (4, {0})])
def test_a_shift_with_no_start_lies_inside_the_opening_hours(hours, starts):
    text = SHOP.format(rates="30, 5, 30")
    found = staff(text, require="service_level>=70%", shifts=f"{hours}h", replications=20)
    assert {own.start for own in found.shifts} == starts


@pytest.mark.parametrize(("long", "lengths"), [("2h", [120]), ("2h; cost 3/h", [60, 60])])
def test_one_long_shift_is_worked_for_two_short_ones_that_cost_the_same(long, lengths):
    text = DESK.format(times=[0, 60, 1440, 1500], target=1)
    found = staff(text, every=60, require="wait<=1", shifts=["1h", long], cost=1)
    assert [own.length for own in found.shifts] == lengths * 2


@pytest.mark.parametrize("first_day", [None, "Sat"])
def test_shifts_on_certain_days_need_a_clock(first_day):
    text = SHOP.format(rates="30, 30").replace('clock: "08:00", ', "")
    with pytest.raises(sojourn.InputError, match="a day of the week needs the model to have a cl"):
        staff(text, require="wait<=3", shifts="2h; days Mon-Fri", first_day=first_day)


def test_a_target_on_the_whole_day_leaves_no_quiet_hour_with_nobody():
    found = staff(SHOP.format(rates="1, 60, 1"), overall="service_level>=70%", replications=50)
    assert min(found.servers[:3]) == 1


def test_a_target_that_hang_ups_put_out_of_reach_is_explained():
    text = """
    time_unit: min
    job_word: call
    parameters: {hang_up_share: "timetable([0, 0.5], every=1h)"}
    sources:
      In:
        rate: timetable([300, 40], every=1h) / hour
        until: 2h
        attributes: {hangs_up: "uniform(0, 1) < hang_up_share"}
        to: Desk
    stations:
      Desk:
        service: 1
        start_if: not job.hangs_up
        patience: 0 if job.hangs_up else 100
        target_wait: 1
    run: {clock: "08:00"}
    """
    with pytest.raises(sojourn.NoAnswerError) as refusal:
        staff(text, require="service_level>=80%")
    assert refusal.match(r"is (4[89]|5[01])\S*% at 09:00.* (4[89]|5[01])\S*% of the calls give up")
    assert refusal.match(r"can reach 9[34]\S*%.* set hang_up_share to 0")
    for way_on in {"overall": "service_level>=80%"}, {"set": {"hang_up_share": 0}}:
        question = {"require": ["service_level>=80%"] * ("set" in way_on)} | way_on
        assert staff(text, **question, replications=20).servers[0] >= 5


def test_people_wait_for_a_job_whose_parts_are_in_the_branches_of_a_fork():
    text = f"""
        time_unit: min
        sources: {{Door: {{times: {TWO_DAYS}, to: [Left, Right], choose: all}}}}
        stations:
          Left: {{service: 9, to: Meet}}
          Right: {{service: 1, to: Meet}}
          Desk: {{service: 2, target_wait: 1}}
        joins: {{Meet: {{to: Desk}}}}
        run: {{clock: "08:00"}}
    """
    found = staff(text, every=60, require="Desk.service_level >= 25%", station="Desk")
    assert all(own.stay_until_empty for own in found.model.stations.values())
    assert sojourn.run(found.model, jobs=1)["Desk.wait_max"].value == 0
