"""Exact answers from Markov chains."""

import numpy as np


def birth_and_death(births, deaths):
    weights = np.cumprod([1, *np.divide(births, deaths)])
    return weights / weights.sum()


def mean(chances):
    return float(np.arange(len(chances)) @ chances)


def stationary(start, moves):
    """`moves(state)` gives pairs of a rate and the next state."""
    states, index, rates = [start], {start: 0}, []
    for state in states:
        for rate, following in moves(state):
            if index.setdefault(following, len(states)) == len(states):
                states.append(following)
            rates.append((index[state], index[following], rate))
    balance = np.zeros((len(states), len(states)))
    for here, there, rate in rates:
        balance[there, here] += rate
        balance[here, here] -= rate
    balance[0] = 1
    return dict(zip(states, np.linalg.solve(balance, np.eye(len(states))[0]), strict=True))


def expected(chances, figure):
    """The mean of `figure(state)`."""
    return sum(chance * figure(state) for state, chance in chances.items())


def blocking_line(rate, machines):
    """The throughput and response of a line under JMT's rules.

    A machine is its rate, its servers and its size.
    The first drops what it has no room for, and the others block. A state has, for each machine,
    the jobs that are waiting or in service, and the jobs that are finished but blocked.
    """

    def free_a_server(jobs, blocked, at):
        """A job that is blocked upstream comes in, room or no room, and frees a server there."""
        while at and blocked[at - 1]:
            jobs[at] += 1
            at -= 1
            blocked[at] -= 1

    def moves(state):
        if state[0][0] < machines[0][2]:
            yield rate, ((state[0][0] + 1, *state[0][1:]), state[1])
        for at, (speed, servers, _) in enumerate(machines):
            jobs, blocked = map(list, state)
            if not (serving := min(jobs[at], servers - blocked[at])):
                continue
            jobs[at] -= 1
            if at + 1 == len(machines):
                free_a_server(jobs, blocked, at)
            elif jobs[at + 1] + blocked[at] < machines[at + 1][2]:
                jobs[at + 1] += 1
                free_a_server(jobs, blocked, at)
            else:
                blocked[at] += 1
            yield serving * speed, (tuple(jobs), tuple(blocked))

    chances = stationary(((0,) * len(machines),) * 2, moves)
    throughput = rate * sum(
        chance for (jobs, _), chance in chances.items() if jobs[0] < machines[0][2]
    )
    return throughput, sum(
        chance * sum(map(sum, state)) for state, chance in chances.items()
    ) / throughput
