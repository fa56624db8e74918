"""Which jobs a server sees when it picks, of those that come at that very instant."""

import pytest
from formats.jmt.builder import Jsim, exp, part, run
from formats.jmt.chains import stationary

from support import assert_agrees

RANKED = {"order": "TailStrategyPriority"}
NO_TIME = part("ZeroServiceTimeStrategy")


def rivals(start="Q", each=1):
    return Jsim(closed={"A": (each, start), "B": (each, start)}, priorities={"B": 1})


@pytest.mark.parametrize(
    "file",
    [
        rivals().queue("Q", exp(1), "Q", **RANKED),
        rivals().queue("Q", exp(1), "X", **RANKED).router("X", "Q"),
    ],
    ids=["straight", "one node"],
)
def test_a_job_that_is_back_in_time_is_picked_again(tmp_path, file):
    result = run(tmp_path, file, 2000)
    assert_agrees(result["Q[B].throughput"], 1)
    assert result["Q[A].throughput"].value == 0


@pytest.mark.parametrize(
    "file",
    [
        rivals().queue("Q", exp(1), "X", **RANKED).router("X", "Y").router("Y", "Q"),
        rivals().queue("Q", exp(1), "X", **RANKED).delay("X", NO_TIME, "Q"),
        rivals("X")
        .queue("Q", exp(1), "X", **RANKED)
        .router("X", "Q")
        .region("R", "Q", 2, drop=False),
        rivals("X").queue("Q", exp(1), "X").router("X", "Q").region("R", "Q", 1),
        rivals("F").fork("F", "Q").queue("Q", exp(1), "J", **RANKED).join("J", "F"),
        rivals("F")
        .fork("F", "Q", most=1, **RANKED)
        .queue("Q", exp(1), "J")
        .join("J", "X")
        .router("X", "F"),
    ],
    ids=[
        "two nodes",
        "a delay of 0",
        "through a gate",
        "at a gate",
        "a join and a fork",
        "at a full fork",
    ],
)
def test_a_job_that_is_back_too_late_takes_turns(tmp_path, file):
    assert_agrees(run(tmp_path, file, 2000)["Q[A].throughput"], 1 / 2)


def test_a_job_that_a_fork_lets_in_comes_after_the_pick(tmp_path):
    """So only one job ever waits at the queue, and priorities make no difference."""
    file = (
        Jsim("A", "B", priorities={"B": 1})
        .source("In", exp(0.3), "F")
        .fork("F", "Q", most=2)
        .sink()
    )
    result = run(tmp_path, file.queue("Q", exp(1), "J", **RANKED).join("J", "Sink"))
    assert_agrees(result["system[B].response"], 1 / 0.4)


def test_a_job_that_a_region_lets_in_comes_after_the_pick(tmp_path):
    def moves(state):
        inside, outside = state
        for name in "AB":
            if thinking := 2 - (inside + outside).count(name):
                yield (
                    thinking,
                    (inside + name, "")
                    if len(inside) < 2
                    else (inside, "".join(sorted(outside + name))),
                )
        if inside:
            yield 1, (inside[1:] + outside[-1:], outside[:-1])

    file = (
        rivals("Think", 2)
        .delay("Think", exp(1), "Q")
        .queue("Q", exp(1), "Think", **RANKED)
        .region("R", "Q", 2)
    )
    serving = sum(
        chance for (inside, _), chance in stationary(("", ""), moves).items() if inside[:1] == "B"
    )
    assert_agrees(run(tmp_path, file, 5000)["Q[B].throughput"], serving, widest=0.02)


def test_a_blocked_job_comes_in_before_the_pick(tmp_path):
    def moves(state):
        first, second = (
            state  # a third job at the second queue is blocked, and holds the first one's server
        )
        if first and len(second) < 3:
            yield 3, (first[1:], second + first[0])
        if second:
            yield 1, (first + second[0], "".join(sorted(second[1:], reverse=True)))

    file = rivals("First", 2).queue("First", exp(3), "Q")
    file.queue("Q", exp(1), "First", size=2, full="BAS blocking", **RANKED)
    serving = sum(
        chance
        for (_, second), chance in stationary(("AABB", ""), moves).items()
        if second[:1] == "B"
    )
    assert_agrees(run(tmp_path, file, 5000)["Q[B].throughput"], serving, widest=0.02)


def test_the_first_of_a_forks_tasks_starts_before_the_others_are_seen(tmp_path):
    file = (
        Jsim(closed={"C": (1, "Think")})
        .delay("Think", exp(1), "F")
        .fork("F", "Q", tasks=3)
        .join("J", "Think")
    )
    result = run(tmp_path, file.queue("Q", exp(1), "J", order="SJFStrategy"))
    assert_agrees(result["Q.wait"], (0 + 1 + (1 + 1 / 2)) / 3)
