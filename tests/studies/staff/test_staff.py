import itertools

import pytest

import sojourn
from support import model

# Jobs take 10 minutes and may not wait, so each hour needs a server for each job that comes at
# once: 2, 4, 0 and 1.
CLINIC = """
time_unit: min
sources:
  Door:
    times: [5, 5, 65, 65, 65, 65, 185]  # booked
    to: Desk
stations:
  Desk:
    servers: 1  # for now
    service: 10
    target_wait: 0
run: {clock: "08:00"}
"""
CALLS = """
time_unit: min
sources:
  Calls: {rate: "timetable([0.2, 0.8, 0.3], every=30)", until: 90, to: Agents}
stations:
  Agents: {service: exponential(mean=4), patience: exponential(mean=5), target_wait: 0.5}
"""
NO_WAIT = {"every": "1h", "require": "service_level >= 100%"}


def staff(text, **question):
    return sojourn.staff(model(text), **{"seed": 1, "jobs": 1} | question)


def figures(staffing):
    return {key: value for key, value in staffing.data().items() if key != "wall_time"}


def test_each_interval_gets_what_it_needs_and_an_empty_one_gets_nobody():
    staffing = staff(CLINIC, **NO_WAIT)
    assert staffing.frame()["servers"].to_dict() == {"08:00": 2, "09:00": 4, "10:00": 0, "11:00": 1}
    assert staffing.hours == 7
    assert str(staffing).startswith(
        "Desk: 7 server-hours meet service_level >= 100% in every interval."
    )
    assert staff(CLINIC, **NO_WAIT, min_servers=2).servers == [2, 4, 2, 2]


def test_backlog_counts_against_the_next_interval():
    # The two jobs of 08:55 hold their servers until 09:05, so the job of 09:00 needs a third.
    staffing = staff(CLINIC.replace("5, 5, 65, 65, 65, 65, 185", "55, 55, 60, 115"), **NO_WAIT)
    assert staffing.servers == [2, 3]
    assert (staffing.hours_after_closing, staffing.hours) == pytest.approx((5 / 60, 5 + 5 / 60))


def test_overtime_counts_as_hours_worked():
    # The jobs of 08:55 are finished by servers whose hour is over.
    staffing = staff(CLINIC.replace("5, 5, 65, 65, 65, 65, 185", "55, 55, 125"), **NO_WAIT)
    assert (staffing.servers, staffing.hours_overtime) == ([2, 0, 1], pytest.approx(10 / 60))
    assert (staffing.hours_scheduled, staffing.hours) == (3, pytest.approx(3 + 10 / 60))
    assert "That is 3 on the timetable, and overtime of 10 min finishing jobs" in str(staffing)


@pytest.mark.parametrize("station", ["Desk", "Staff"])
def test_a_day_that_ends_early_earns_no_overtime(station):
    # On half of the days nobody comes after the first hour. Each job is done in its own hour.
    text = """
    time_unit: min
    pools: {Staff: 9}
    sources:
      Early: {times: [5, 5, 5], to: Desk}
      Late: {times: [125], to: {Desk: 0.5, exit: 0.5}, limit: "once(discrete([0, 1], [0.5, 0.5]))"}
    stations:
      Desk: {servers: 9, uses: Staff, service: 10, target_wait: 0}
    """
    staffing = staff(
        text, station=station, every=60, require="Desk.service_level >= 80%", replications=100
    )
    assert (staffing.servers, staffing.hours) == ([3, 0, 1], 4)
    assert not any(note.is_warning for note in staffing.notes)


def test_work_after_closing_is_not_paid_twice_to_a_shift_that_runs_on():
    late = CLINIC.replace("5, 5, 65, 65, 65, 65, 185", "5, 115")
    assert staff(late, **NO_WAIT, shifts="2h at 08:00").hours == pytest.approx(2 + 5 / 60)
    assert staff(late, **NO_WAIT, shifts="3h at 08:00").hours == 3


def test_one_shift_may_be_given_as_a_length_and_its_starts():
    assert staff(CLINIC, **NO_WAIT, shifts=(120, [0, 120])).servers == [4, 4, 1, 1]


@pytest.mark.parametrize(
    "shift", ["2 h at 8am, 10 am", "1h 60m at day 1 08:00, day 1 10:00", "120 at 0, 2h"]
)
def test_shifts_are_read_as_a_model_s_times_are(shift):
    assert staff(CLINIC, **NO_WAIT, shifts=shift).servers == [4, 4, 1, 1]


def test_someone_stays_for_the_jobs_left_at_closing():
    staffing = staff(CLINIC, every=60, require="queue <= 50")
    assert staffing.servers == [0, 1, 0, 1]
    assert sojourn.run(staffing.model, replications=1)["Desk.unfinished"].value == 0


def test_a_random_day_meets_the_target_with_no_server_to_spare():
    staffing = staff(
        CALLS,
        every=30,
        require=["service_level >= 0.8", "abandon_fraction <= 10%"],
        replications=200,
    )

    def worst(servers):
        changes = {"Agents.servers": sojourn.timetable(servers, every=30)}
        series = sojourn.run(
            staffing.model, set=changes, every=30, replications=400, seed=9, jobs=1
        ).series
        levels, abandons = (
            series[f"Agents.{metric}"][:3] for metric in ("service_level", "abandon_fraction")
        )
        return min(
            *(level.value - 0.8 for level in levels), *(0.1 - share.value for share in abandons)
        )

    assert worst(staffing.servers) > -0.015
    for interval in range(3):
        assert (
            worst([count - (index == interval) for index, count in enumerate(staffing.servers)])
            < 0.015
        )


def test_a_repeating_timetable_carries_backlog_round_the_clock():
    looped = """
    time_unit: h
    sources:
      In: {rate: "timetable([0, 0, 6], every=1, repeat=3)", to: Desk}
    stations:
      Desk: {service: exponential(mean=0.5), shift_end: resume}
    """
    staffing = staff(looped, every=1, require="wait <= 0.3", replications=20)
    assert staffing.period == 3 and "repeat=3" in staffing.timetable
    # No job arrives in the first hour, but those of the last are still waiting then.
    assert staffing.servers[0] > 0
    wait = sojourn.run(staffing.model, every=1, precision="10%", seed=5, jobs=1).series[
        "Desk.wait"
    ][2]
    assert wait.low < 0.3


def test_shifts_cover_the_need_as_cheaply_as_any_roster_can():
    staffing = staff(CLINIC, **NO_WAIT, shifts=["2h", "3h at 09:00"])
    covers = [(1, 1, 0, 0), (0, 1, 1, 0), (0, 0, 1, 1), (0, 1, 1, 1)]
    rosters = (
        [
            sum(count * cover[hour] for count, cover in zip(counts, covers, strict=True))
            for hour in range(4)
        ]
        for counts in itertools.product(range(5), repeat=4)
    )
    enough = [servers for servers in rosters if all(map(int.__ge__, servers, (2, 4, 0, 1)))]
    assert staffing.hours == min(map(sum, enough)) == 9 and staffing.servers in enough
    shifts = staffing.shift_frame()
    assert (shifts.length * shifts.people).sum() == 9 * 60 and staffing.hours_without_shifts == 7


def test_a_shift_runs_on_past_midnight_in_a_repeating_timetable():
    nights = """
    time_unit: h
    sources:
      In: {rate: "timetable([1, 0, 0, 1], every=6, repeat=day)", to: Desk}
    stations:
      Desk: {service: 0.01}
    run: {clock: "00:00", warmup: day, until: 4 * day}
    """
    staffing = staff(
        nights, every=6, require="wait <= 0.1", shifts="12h at 06:00..18:00", replications=6
    )
    assert staffing.servers == [1, 0, 0, 1]
    assert [(shift.label, shift.people) for shift in staffing.shifts] == [("18:00", 1)]


@pytest.mark.parametrize(
    ("written", "station", "require", "servers", "hours"),
    [
        (
            "servers: {Own: {}, Agency: {count: 1}}",
            "Desk/Agency",
            "service_level >= 1",
            [1, 3, 0, 0],
            4,
        ),
        ("uses: Nurses", "Nurses", "Desk.service_level >= 1", [2, 4, 0, 1], 7),
        ("uses: {Nurses: 2}", "Nurses", "Desk.service_level >= 1", [4, 8, 0, 2], 14),
        ("copies: 2", "Desk", "service_level >= 1", [1, 2, 0, 1], 8),
    ],
)
def test_named_servers_pools_and_copies(written, station, require, servers, hours):
    text = CLINIC.replace("servers: 1", written).replace(
        "to: Desk", "to: Desk\n    choose: round_robin"
    )
    staffing = staff(
        text + "pools: {Nurses: 1}" * ("uses" in written),
        every=60,
        station=station,
        require=require,
    )
    assert (staffing.servers, staffing.hours) == (servers, hours)


def test_intervals_start_after_a_warm_up():
    staffing = staff(CLINIC, **NO_WAIT, warmup=60, until=240)
    assert [each.label for each in staffing.intervals] == ["09:00", "10:00", "11:00"]
    assert staffing.timetable == "timetable([4, 0, 1], at=[0, 120, 180])"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"require": "response <= 5"}, "at Desk is 10 min"),
        ({"max_servers": 3}, "at 09:00. Even with 3 servers"),
        ({"shifts": "2h at 08:00"}, "no shift covers 11:00"),
        ({"shifts": "2h at 08:00", "require": "queue <= 50"}, "no shift covers 11:00"),
        ({"shifts": ["2h at 08:00", "1h at 11:00"], "min_servers": 1}, "no shift covers 10:00"),
    ],
)
def test_it_says_when_no_timetable_will_do(change, words):
    with pytest.raises(sojourn.NoAnswerError, match=words):
        staff(CLINIC, **NO_WAIT | change)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"station": "Dsk"}, "Did you mean 'Desk'?"),
        ({"station": ["Desk", "Door"]}, "there is no station 'Door'"),
        ({"every": None}, "how long an interval is"),
        ({"every": 0}, "longer than that"),
        ({"every": 0.05}, "at most 2,016"),
        ({"require": []}, "at least one requirement"),
        ({"require": "total_wait <= 2"}, "not measured by interval"),
        ({"require": "wait_max <= 2"}, "not measured by interval"),
        ({"require": "wait + queue <= 2"}, "one metric"),
        ({"shifts": "90min"}, "doesn't fit intervals of 60"),
        ({"shifts": "2h at 08:30"}, "the start 08:30 doesn't fit"),
        ({"shifts": "2h at 06:00"}, "outside the time to be staffed"),
        ({"shifts": "8 hours from 8"}, "Write a length and any starts"),
        ({"max_servers": 0}, "whole number from 1"),
    ],
)
def test_bad_questions_are_refused(change, words):
    with pytest.raises(sojourn.InputError) as refusal:
        staff(CLINIC, **NO_WAIT | change)
    assert words in str(refusal.value)


def test_a_model_that_never_varies_is_sent_to_optimize():
    with pytest.raises(sojourn.InputError, match="with optimize"):
        staff(CLINIC.replace("times: [5, 5, 65, 65, 65, 65, 185]", "rate: 1"), **NO_WAIT)


@pytest.mark.parametrize("every", ["60m", "60 minutes", "3600s", "3600000ms", "1 hr", "hour"])
def test_an_interval_may_be_given_in_any_unit(every):
    assert staff(CLINIC, **NO_WAIT | {"every": every}).every == pytest.approx(60)


def test_an_interrupted_search_resumes_on_two_workers_to_the_same_timetable(tmp_path, simulated):
    def interrupt(stage, done, total):
        if stage == "Confirming" and done:
            raise KeyboardInterrupt

    question = {"every": 45, "require": "service_level >= 0.8", "replications": 40}
    with pytest.raises(sojourn.Interrupted) as interruption:
        staff(CALLS, **question, out=tmp_path, progress=interrupt)
    assert "PARTIAL" in str(interruption.value.result)
    resumed = staff(CALLS, **question, out=tmp_path, jobs=2)
    simulated()
    assert figures(staff(CALLS, **question, out=tmp_path)) == figures(resumed) and simulated() == 0
    assert figures(staff(CALLS, **question)) == figures(resumed)


def test_the_progress_of_a_week_is_told_in_weeks():
    class Listener:
        def __call__(self, stage, done, total):
            stages.add(stage)

        def expect(self, ahead):
            things.add(ahead.things)

    stages, things = set(), set()
    text = """
    time_unit: h
    sources: {In: {rate: "timetable([1, 2], every=84, repeat=168)", to: Desk}}
    stations: {Desk: {service: exponential(mean=0.5)}}
    run: {warmup: 168, until: 336}
    """
    staff(text, require="wait <= 0.3", replications=20, progress=Listener())
    assert things - {""} == {"weeks"} and "Improving on 20 weeks, round 1" in stages
