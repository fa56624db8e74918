"""Blocking after service, against Markov chains of JMT's rules."""

import pytest
from formats.jmt.builder import Jsim, exp, one_queue, run
from formats.jmt.chains import blocking_line, stationary

from support import assert_agrees

BLOCKS = {"size": 1, "full": "BAS blocking"}


def line(rate, machines, classes="A"):
    file = Jsim(*classes).source("In", exp(rate / len(classes)), "M0").sink()
    for at, (speed, servers, size) in enumerate(machines):
        onward = f"M{at + 1}" if at + 1 < len(machines) else "Sink"
        file.queue(
            f"M{at}",
            exp(speed),
            onward,
            servers=servers,
            size=size,
            full="BAS blocking" if at else "drop",
        )
    return file


def test_the_chain_gives_what_jmt_gave():
    assert blocking_line(1, [(4, 1, 1), (1, 1, 1)]) == pytest.approx((0.667, 1.99), rel=0.01)


@pytest.mark.parametrize(
    ("machines", "classes"),
    [
        ([(5, 1, 1), (1, 1, 1)], "AB"),
        ([(1, 3, 4), (0.5, 2, 2)], "A"),
        ([(5, 1, 1), (1, 1, 1), (1, 1, 1)], "A"),
        ([(2, 2, 2), (1, 3, 3), (0.5, 2, 3), (1, 1, 1)], "AB"),
    ],
)
def test_a_blocked_job_holds_a_server_and_no_place(tmp_path, machines, classes):
    result = run(tmp_path, line(3, machines, classes))
    throughput, response = blocking_line(3, machines)
    assert_agrees(result["system.throughput"], throughput, widest=0.015)
    assert_agrees(result["system.response"], response, widest=0.015)
    assert_agrees(result["M0.utilization"], throughput / machines[0][0] / machines[0][1])


def blocked_pair(*middle):
    file = Jsim(closed={"A": (3, "First")}).queue("First", exp(1), middle or "Second")
    return file.queue("Second", exp(1), "First", size=1, full="BAS blocking")


def test_blocking_holds_the_senders_server(tmp_path):
    assert_agrees(run(tmp_path, blocked_pair())["Second.throughput"], 2 / 3)


def test_a_router_queues_what_it_cannot_pass_on(tmp_path):
    assert_agrees(
        run(tmp_path, blocked_pair("R").router("R", "Second"))["Second.throughput"], 3 / 4
    )


def test_a_blocked_source_goes_on_to_make_one_more_job(tmp_path):
    # One in service, one blocked and one made: M/M/1/3.
    assert_agrees(
        run(tmp_path, one_queue(gaps=exp(1), size=1, full="BAS blocking"))["Q.throughput"], 3 / 4
    )


def test_a_delay_offers_one_job_at_a_time(tmp_path):
    """Half of its jobs go straight round again, but not while the one ahead of them is blocked."""

    def moves(state):
        serving, stuck = state  # the first of the stuck jobs is blocked

        def offer(serving, stuck):
            if not stuck:
                return [(1, (serving, 0))]
            onward = offer(1, stuck - 1) if not serving else [(1, (1, stuck))]
            return [(chance / 2, state) for chance, state in onward + offer(serving, stuck - 1)]

        thinking = 4 - serving - stuck
        if thinking:
            ways = [(1, (1, stuck + 1))] if stuck else offer(serving, 1)
            yield from ((thinking * chance, state) for chance, state in ways)
        if serving:
            yield from offer(1, stuck - 1) if stuck else [(1, (0, 0))]

    file = (
        Jsim(closed={"C": (4, "Think")})
        .delay("Think", exp(1), ["Think", "Q"])
        .queue("Q", exp(1), "Think", **BLOCKS)
    )
    thinking = sum(chance * (4 - sum(state)) for state, chance in stationary((0, 0), moves).items())
    assert_agrees(run(tmp_path, file)["Think.jobs"], thinking, widest=0.02)


def test_a_job_that_comes_back_waits_behind_those_that_are_blocked(tmp_path):
    """It holds no server meanwhile, so `First` works on."""

    def moves(state):
        """Each job at `Second` is marked if it is blocked at `First`."""
        if len(state) < 4 and not any(state):
            yield 1, (*state, bool(state))
        if state:
            rest = (False, *state[2:]) if state[1:] else ()
            yield from ((1, rest), (1, (*rest, False)))

    file = Jsim(closed={"A": (4, "First")}).queue("First", exp(1), "Second")
    file.queue("Second", exp(2), ["First", "Second"], **BLOCKS)
    assert_agrees(
        run(tmp_path, file)["First.throughput"], 1 - stationary((), moves)[()], widest=0.015
    )


def test_a_delay_offers_its_jobs_whatever_their_priority(tmp_path):
    file = Jsim(closed={"A": (3, "Think"), "B": (3, "Think")}, priorities={"B": 1}).delay(
        "Think", exp(1), ["Q", "X"]
    )
    file.queue("Q", exp(1), "Think", **BLOCKS).queue(
        "X", exp(1000), "Think", order="TailStrategyPriority"
    )
    result = run(tmp_path, file, 5000)
    assert_agrees(result["Q[A].throughput"], result["Q.throughput"].value / 2)
