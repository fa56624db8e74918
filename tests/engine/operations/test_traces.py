"""How each operation shows in a trace, in a `Simulation`, in the visit log and to functions."""

import pytest

import sojourn
from support import command, model

TIMEOUTS = """
    stations:
      A: {initial: 3, service: 5, timeout: {after: "sequence([2, 3, 99])", work: WORK}}
    """
SETUPS = """
    classes: {usual: , rush: {priority: -1}}
    sources: {In: {times: [1], class: rush, to: A}}
    stations:
      A: {initial: {usual: 1}, setup: 2, service: 3, preempt: resume}
    """
STOPS = """
    pools: {Crew: 1}
    stations:
      A:
        initial: 1
        service: 20
        on_interrupt: B
        breakdown: [{uptime: 5, repair: 4, uses: Crew}, {every: 7, repair: 1}]
      B: {service: 6}
    """
KITS = """
    classes: {can: }
    sources: {In: {times: [1, 2, 3], class: can, to: Pack}}
    joins: {Pack: {takes: {can: 2}, split: 2, to: A}}
    stations: {A: {service: 1, capacity: 1, when_full: block}}
    """
LINES = """
    stations:
      A:
        copies: 2
        jockey: 2
        initial: 2
        initial_wait: 4
        discipline: ps(limit=1)
        service: sequence([9, 1, 1, 1])
    """
STARTS = """
    pools: {Own: "timetable([0, 1], every=9)", Spare: 1}
    stations:
      A:
        initial: 1
        service: 1
        slots: {count: "timetable([0, 1], every=2)", every: 2}
        batch: {min: 2, max_wait: 3}
        uses: {one_of: [Own, Spare]}
    """
STORIES = {
    TIMEOUTS.replace("WORK", "stop"): [
        "2 #1 times out at A, and A lets go of it",
        "2 #1 is lost",
        "2 A starts #2 at A, and will finish at 7",
    ],
    TIMEOUTS.replace("WORK", "continue"): [
        "2 #1 times out at A, but its work stays there as #1*",
        "3 queue at A: #2* #3",
        "5 #1* is thrown away at A, since its job has timed out",
        "5 A starts #2* at A, and will finish at 10",
    ],
    SETUPS: [
        "0 A sets up for #1 at A, until 2",
        "1 A stops setting up for #1 at A: it is pre-empted",
        "3 A starts #2 at A, and will finish at 6",
    ],
    STOPS: [
        "5 A at A breaks down, and needs a crew",
        "5 #1 is sent away from A",
        "5 A at A gets its crew, and is down until 9",
        "7 a stop falls due for A at A, but has to wait",
        "9 A at A is repaired",
        "9 A at A stops for maintenance, until 10",
        "10 A at A is back from maintenance",
    ],
    KITS: [
        "1 queue at Pack: #1",
        "2 Pack has a full kit: #1 carries on, and takes in #2",
        "2 #1 splits into #1.1 and #1.2",
        "2 #1.2 is held at Pack, until there is room at A",
        "Left at Pack: 1 in all; waiting: #3",
    ],
    LINES: [
        "0 #1 has already waited 4",
        "0 queue at A#1: #2",
        "2 #2 moves from the line at A#1 to the shorter one at A#2",
        "2 #2 starts sharing A#2",
        "2 queue at A#1: empty",
    ],
    STARTS: [
        "0 A has 0 slots for the period that begins now",
        "2 A has 1 slot for the period that begins now",
        "3 #1 has now waited 3 at A",
        "3 #1 takes a unit of Spare at A",
    ],
}
each_story = pytest.mark.parametrize("text", STORIES, ids=range(len(STORIES)))


@each_story
def test_a_trace_tells_the_story(text):
    lines = [" ".join(line.split()) for line in sojourn.trace(model(text), seed=1)]
    assert [line for line in lines if line in STORIES[text]] == STORIES[text]


def test_every_event_is_pending_before_it_runs():
    kinds = set()
    for text in STORIES:
        simulation = sojourn.Simulation(model(text), seed=1)
        while not simulation.ended:
            event = simulation.pending[0]
            assert simulation.step() == event
            kinds.add(str(event.kind))
    assert {"timeout", "setup_end", "maintenance", "overdue", "new_slots"} <= kinds


def rows(text, *columns):
    log = sojourn.visits(model(text), seed=1).sort_values("job", kind="stable")
    return [tuple(row) for row in log[list(columns)].to_numpy(dtype=object, na_value=-1)]


@pytest.mark.parametrize(("work", "second"), [("stop", (2, 3, 2, 1)), ("continue", (-1, 3, 3, -1))])
def test_the_row_of_a_job_ends_at_its_timeout(work, second):
    found = rows(TIMEOUTS.replace("WORK", work), "outcome", "start", "departure", "wait", "service")
    assert found[:2] == [("timed_out", 0, 2, 0, 2), ("timed_out", *second)]
    assert len(found) == 3


def test_a_job_that_is_sent_away_has_its_service_so_far():
    assert rows(STOPS, "outcome", "end", "departure", "service", "next") == [
        ("interrupted", -1, 5, 5, -1),
        ("served", 11, 11, 6, "exit"),
    ]


def test_set_ups_have_a_column_only_where_there_are_any():
    assert rows(SETUPS, "start", "wait", "setup", "service") == [(0, 0, 3, 3), (1, 0, 2, 3)]
    assert "setup" not in sojourn.visits(model(STOPS), seed=1)


def test_a_node_shows_its_set_ups_and_the_jobs_that_were_cut_short():
    def after(text, time):
        simulation = sojourn.Simulation(model(text), seed=1)
        simulation.run(until=time)
        return simulation["A"]

    node = after(SETUPS, 2)
    assert (node.setting_up, node.busy, node.free, node.servers, node.in_service) == (1, 0, 0, 1, 1)
    assert after(STOPS, 6).interrupted == 1
    node = after(TIMEOUTS.replace("WORK", "continue"), 4)
    assert (node.timed_out, node.jobs) == (2, 3)


def test_functions_and_measures_see_what_expressions_do():
    def late(job, network):
        return not job.served

    network = model(TIMEOUTS.replace("WORK", "continue"))
    network.measures = {
        "asked": {"per_job": late, "at": "A"},
        "written": {"per_job": "not job.served", "at": "exit"},
    }
    result = sojourn.run(network, replications=1)
    assert result["system.asked"].value == result["system.written"].value == pytest.approx(2 / 3)


def test_a_log_with_set_ups_and_timeouts_is_an_output_and_can_be_fitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path, log = tmp_path / "model.yaml", tmp_path / "visits.csv"
    path.write_text(
        "sources: {In: {rate: 0.5, limit: 400, to: A}}\n"
        "stations: {A: {setup: 0.1, service: exponential(mean=1), timeout: 3}}\n"
    )
    for _ in range(2):  # only a file that is known as an earlier log is replaced
        assert command("trace", path, log, "--csv", "--seed", 1).status == 0
    fitted = command("fit", log)
    words = " ".join(fitted.out.split())
    assert fitted.status == 0
    assert "timed out or were interrupted" in words and "Set-up times are not fitted" in words
