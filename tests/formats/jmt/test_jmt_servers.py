"""Server types and set-ups, against Markov chains of JMT's rules."""

import pytest
from formats.jmt.builder import (
    Jsim,
    by_load,
    constant,
    delay_off,
    exp,
    load,
    one_queue,
    part,
    run,
    server_types,
    switchovers,
)
from formats.jmt.chains import expected, stationary

import sojourn
from support import assert_agrees


def typed_queue(policy, types, arrivals):
    """A type is its count and each class's rate, or 0. A state has the types in JMT's order, the
    classes that each is serving, and the queue. The classes are closed, with two jobs each.
    """

    def started(order, serving, line, kind, job):
        serving = (*serving[:kind], tuple(sorted((*serving[kind], job))), *serving[kind + 1 :])
        if policy == "Fairness" or (policy == "ALIS" and len(serving[kind]) == types[kind][0]):
            order = (*(each for each in order if each != kind), kind)
        return order, serving, line

    def moves(state):
        order, serving, line = state
        for job, (population, rate) in enumerate(arrivals):
            rate *= population - sum(each.count(job) for each in (*serving, line))
            free = {k: types[k][0] - len(serving[k]) for k in order if types[k][1 + job]}
            free = {kind: count for kind, count in free.items() if count}
            if rate and not free:
                yield rate, (order, serving, (*line, job))
            elif rate and policy == "RAIS":
                for kind, count in free.items():
                    yield rate * count / sum(free.values()), started(*state, kind, job)
            elif rate:
                key = {
                    "FSF": lambda kind, job=job: -types[kind][1 + job],
                    "ALFS": lambda kind: sum(map(bool, types[kind][1:])),
                }.get(policy, order.index)
                yield rate, started(*state, min(free, key=key), job)
        for kind, jobs in enumerate(serving):
            for at, job in enumerate(jobs):
                left = (*serving[:kind], jobs[:at] + jobs[at + 1 :], *serving[kind + 1 :])
                after = order, left, line
                for place in [p for p, each in enumerate(line) if types[kind][1 + each]][:1]:
                    after = started(
                        order, left, line[:place] + line[place + 1 :], kind, line[place]
                    )
                yield types[kind][1 + job], after

    return stationary((tuple(range(len(types))), ((),) * len(types), ()), moves)


@pytest.mark.parametrize("policy", ["Order", "FSF", "RAIS", "ALFS", "Fairness", "ALIS"])
@pytest.mark.parametrize(
    "types",
    [[(2, 0.3, 0.3), (1, 4, 4), (2, 1, 1)], [(2, 0.3, 2), (1, 4, 0)]],
    ids=["speeds", "skills"],
)
def test_each_policy_picks_as_jmt_does(tmp_path, policy, types):
    file = Jsim(closed={"A": (3, "Think"), "B": (3, "Think")}).delay("Think", exp(0.3), "Q")
    written = [(count, *(rate and exp(rate) for rate in rates)) for count, *rates in types]
    file.queue("Q", to="Think", **server_types(f"{policy} (in words)", *written))
    result, exact = run(tmp_path, file), typed_queue(policy, types, [(3, 0.3)] * 2)
    for job, name in enumerate("AB"):
        jobs = expected(
            exact, lambda state, job=job: sum(e.count(job) for e in (*state[1], state[2]))
        )
        assert_agrees(result[f"Q[{name}].jobs"], jobs, widest=0.02)
    assert_agrees(
        result["Q.utilization"],
        expected(exact, lambda s: sum(map(len, s[1]))) / sum(t[0] for t in types),
    )


def test_types_that_share_no_class_are_separate_queues(tmp_path):
    types = server_types("ALIS", (1, exp(1), None), (3, None, constant(0.1)))
    assert_agrees(run(tmp_path, one_queue("A", "B", **types))["Q[A].response"], 2)


def test_a_type_can_have_a_time_that_goes_by_the_load(tmp_path):
    """The second type is used only when both jobs are here."""
    types = server_types("Order", (1, exp(1)), (1, by_load({1: 99, 2: 1})))
    file = Jsim(closed={"A": (2, "Think")}).delay("Think", exp(1), "Q")
    assert_agrees(run(tmp_path, file.queue("Q", to="Think", **types), 2000)["Q.response"], 1)


def test_types_that_are_alike_are_plain_servers(tmp_path):
    model = load(tmp_path, one_queue(**server_types("ALIS", (1, exp(1)), (2, exp(1)))))
    assert model.stations["Q"].servers == 3


def test_a_switchover_depends_on_the_old_class_and_the_new(tmp_path):
    """One job of each class takes turns, and a class needs none after itself."""
    times = {"AB": constant(2), "BA": constant(5), "AA": constant(99)}
    file = Jsim(closed={"A": (1, "Q"), "B": (2, "Q")})
    file.queue("Q", constant(1), "Q", extra=switchovers("AB", times))
    result = run(tmp_path, file, replications=2)
    assert result["Q[A].throughput"].value == pytest.approx(1 / 10, rel=0.01)
    assert result["Q.utilization"].value == pytest.approx(3 / 10, rel=0.01)


@pytest.mark.parametrize(
    ("delay", "asleep"), [(exp(1.5), 0.75), (part("ZeroServiceTimeStrategy"), 1)]
)
def test_a_server_that_has_gone_off_must_be_set_up(tmp_path, delay, asleep):
    """Welch's queue with a longer first service, which `asleep` of the busy periods have."""
    setup, square = 2 * asleep, 8 * asleep
    response = 2 + (2 * setup + 0.5 * square) / (2 * (1 + 0.5 * setup))
    result = run(tmp_path, one_queue(extra=delay_off("A", delay, exp(0.5))), 20000)
    assert_agrees(result["Q.response"], response)
    assert_agrees(result["Q.setup"], 0.5 * 0.5 * setup / (1 + 0.5 * setup))


def test_a_server_starts_out_off(tmp_path):
    wrapped = part("ServiceStrategy", "<refClass>A</refClass>", constant(3))
    file = one_queue(
        gaps=constant(10), times=constant(1), extra=delay_off("A", constant(50), wrapped)
    )
    result = sojourn.run(load(tmp_path, file), until=45, replications=1)
    assert result["Q.response"].value == pytest.approx(1 + 3 / 4)
