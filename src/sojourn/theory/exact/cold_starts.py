"""M/G/1 with set-ups, which may differ for the first job after an idle spell: Welch's model."""

from __future__ import annotations

import math
from itertools import pairwise

from sojourn.errors import NoAnswerError
from sojourn.model.expressions.live.readings import ServerIdleTime
from sojourn.model.expressions.live.terms import (
    Applied,
    Checked,
    Draw,
    Folded,
    Operator,
    Reads,
    Term,
)
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.rules import Rule
from sojourn.model.traits import Trait
from sojourn.theory.exact.assumptions import ENDLESS_WAIT, known_moment, refusal
from sojourn.theory.exact.stays import Queue, Stay, Stays, Stream
from sojourn.theory.rules.extents import extent_of
from sojourn.theory.rules.foresight import Foresight, Scene
from sojourn.vocabulary import Sentence

Moments = tuple[float, float]  # the first and the second
OTHER_RULES = Sentence(
    "a set-up that reads more than the job's class, and whether server.idle_for is above a number"
)


def solve_with_setups(queue: Queue, foresight: Foresight) -> tuple[str, Stays]:
    """An idle spell is exponential, so a set-up that it decides is one more independent time."""
    _require_plain(queue)
    streams, rate = queue.streams, sum(stream.rate for stream in queue.streams)
    usual = [_setup(stream, (0.0, 0.0), foresight) for stream in streams]
    first = [_after_idling(stream, rate, foresight) for stream in streams]

    def per_unit_time(setups: list[Moments]) -> Moments:
        load = square = 0.0
        for stream, (mean, setup_square) in zip(streams, setups, strict=True):
            load += stream.rate * (stream.mean + mean)
            own = known_moment(stream.service, 2) + 2 * stream.mean * mean + setup_square
            square += stream.rate * own
        return load, square

    (load, square), (first_load, first_square) = per_unit_time(usual), per_unit_time(first)
    queue.require_stable(load)
    if not math.isfinite(square + first_square):
        raise NoAnswerError(ENDLESS_WAIT, queue.station.path)
    idle = (1 - load) / (1 - load + first_load)
    wait = (idle * first_square + (1 - idle) * square) / (2 * (1 - load))
    setups = [
        idle * cold[0] + (1 - idle) * warm[0] for cold, warm in zip(first, usual, strict=True)
    ]
    seen = 1 + rate * wait + 1 - idle
    stays = {
        s.state: Stay(
            s.rate, s.mean, wait, wait, wait + setup + s.mean, 1 - idle, seen, setup=setup
        )
        for s, setup in zip(streams, setups, strict=True)
    }
    if first == usual:
        return "M/G/1 with set-ups (Pollaczek-Khinchine)", stays
    return "M/G/1 with a set-up after idling (Welch)", stays


def _require_plain(queue: Queue) -> None:
    obstacles = {
        Sentence("several servers"): queue.servers > 1,
        "priorities": queue.has_priorities,
        "time away": queue.station.unavailable,
        "a speed that varies": queue.has_varying_speed,
    }
    for obstacle in (*filter(obstacles.get, obstacles), *queue.keys_with(Trait.LOSES)):
        raise refusal(Sentence("set-ups together with {}", obstacle), *queue.station.path, "setup")


def _after_idling(stream: Stream, rate: float, foresight: Foresight) -> Moments:
    """Over the lengths of the idle spell, in the stretches that the rule tells apart."""
    rule, edges = stream.visit.setup, {0.0, math.inf}
    for term in rule.leaves(Applied) if isinstance(rule, Rule) else ():
        if any(isinstance(each, ServerIdleTime) for each in term.operands):
            edges |= {each.value for each in term.operands if isinstance(each, Folded)}
    mean = square = 0.0
    for start, end in pairwise(sorted(edge for edge in edges if edge >= 0)):
        chance = math.exp(-rate * start) - math.exp(-rate * end)
        inside = (start * (1 + 1e-12) + 1e-300, end * (1 - 1e-12))
        first, second = _setup(stream, inside, foresight)
        mean, square = (
            (mean + chance * first, square + chance * second) if chance else (mean, square)
        )
    return mean, square


def _setup(stream: Stream, idle_for: tuple[float, float], foresight: Foresight) -> Moments:
    setup = stream.visit.setup
    if not isinstance(setup, Rule):
        return (0.0, 0.0) if setup is None else (known_moment(setup, 1), known_moment(setup, 2))
    if setup.term is None or setup.reads not in Reads.IDLE_FOR | Reads.JOB | Reads.DRAW:
        raise refusal(OTHER_RULES, *setup.path)
    return _moments(foresight.terms(setup, stream.state, Scene(idle_for=idle_for))[0], setup)


def _moments(term: Term, rule: Rule) -> Moments:
    """Of sums and products of independent draws, under conditions that are settled."""
    if (value := extent_of(term).value) is not None:
        return value, value * value
    match term:
        case Draw():
            time = Input(rule.path, term.distribution)
            return known_moment(time, 1), known_moment(time, 2)
        case Checked():
            return _moments(term.operands[0], rule)
        case Applied(Operator.IF, (condition, then, otherwise)):
            if (truth := extent_of(condition).value) is not None:
                return _moments(then if truth else otherwise, rule)
        case Applied(Operator.ADD | Operator.MULTIPLY, (left, right)):
            if {draw.slot for draw in left.draws}.isdisjoint(draw.slot for draw in right.draws):
                (a, aa), (b, bb) = _moments(left, rule), _moments(right, rule)
                is_sum = term.operator is Operator.ADD
                return (a + b, aa + 2 * a * b + bb) if is_sum else (a * b, aa * bb)
    raise refusal(OTHER_RULES, *rule.path)
