"""What a key can make a source, a station or a visit do.

Each key's field lists its traits. A plan gathers them for each node and visit, and the code that
reasons about a model asks there, so it needn't know the keys. A trait says what *may* happen: one
too many costs an answer, and one too few makes an answer wrong. So a key that lists none may do
anything, anywhere in the model.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Flag, IntEnum, auto


class Trait(Flag):
    """One thing that can happen because of a key. They combine with `|`."""

    NOTHING = 0  # it only names, draws or measures
    VARIES = auto()  # draws random numbers. A key's distributions and chances say so themselves
    READS_STATE = auto()  # looks at the job, the queues or the clock
    SETS_PACE = auto()  # bears on how long work takes, or on how many servers do it
    REORDERS = auto()  # bears on which job goes next, or to which server
    MOVES_JOBS = auto()  # makes jobs, or bears on where they go and as what class
    HOLDS = auto()  # keeps a job from starting although a server is free
    STALLS = auto()  # makes a job that has started wait, however many servers there are
    INTERRUPTS = auto()  # takes a server from a job that is not done
    TAKES_SERVERS = auto()  # puts a server that is on duty out of use
    BLOCKS = auto()  # keeps a job at the node before
    DROPS = auto()  # has no room for an arrival
    BALKS = auto()  # makes an arrival refuse to join
    ABANDONS = auto()  # makes a waiting job leave
    TIMES_OUT = auto()  # gives up on a job that is still there, waiting or not
    DISPLACES = auto()  # sends an interrupted job away
    REMOVES = auto()  # sends a job away unserved in any other way
    FEEDS_BACK = auto()  # turns congestion into more work, so that a crowd may never clear
    UNKNOWN = auto()  # nobody has said. It must come last

    GIVES_UP = BALKS | ABANDONS
    LOSES = DROPS | GIVES_UP | TIMES_OUT | DISPLACES | REMOVES
    ANYTHING = (UNKNOWN << 1) - 1  # type: ignore[operator]


def combined(traits: Iterable[Trait]) -> Trait:
    """All of them. It is much quicker than `|` over many, and a large model has many."""
    bits = 0
    for each in traits:
        bits |= each._value_
    return Trait(bits)


class Theory(IntEnum):
    """How much of `theory/` was written with a key in mind. Each level includes the one before."""

    NONE = 0  # every load that the key can reach is unknown, and `solve` refuses it
    LOADS = 1  # the loads and the verdicts on stability allow for it
    EXACT = 2  # the exact methods use it, or refuse the values that they can't
