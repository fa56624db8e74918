"""The kinds of value that keys take: how each is read into a plan, and what it measures or names.

A new key can usually take one of these as it is.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import plain, under
from sojourn.model.declarations import ValueKind
from sojourn.model.disciplines import DISCIPLINES, Discipline
from sojourn.model.distributions.base import Distribution, DrawState, Floats, Sequence
from sojourn.model.distributions.composite import Affine
from sojourn.model.distributions.families import exponential
from sojourn.model.distributions.user_defined import name_of, required_arguments
from sojourn.model.expressions.dimensions import Dimensions, Measure
from sojourn.model.expressions.live.terms import Folded, Reads
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Expression
from sojourn.model.expressions.values import numbers
from sojourn.model.planning import rules
from sojourn.model.planning.key_reader import Input, Reader
from sojourn.model.planning.plan import NO_CLASS
from sojourn.model.planning.routing import BranchPlan, Choice, Routing
from sojourn.model.planning.station_parts import Supply
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence

# Each rule's name, and the arguments that it takes.
CHOICES = {
    "random": (),
    "round_robin": (),
    "shortest_queue": ("of",),
    "first_with_room": (),
    "all": (),
    "least": ("...",),
}
_DISCIPLINE_ARGUMENTS = {rule: discipline.arguments for rule, discipline in DISCIPLINES.items()}
_DISCIPLINE_ARGUMENTS["least"] = CHOICES["least"]


def number(measure: Measure | None, least: float = 0.0) -> ValueKind:
    """One number, which `once` may draw for each replication."""
    return ValueKind(lambda read, written, key: read.number(written, key, least=least), measure)


def above_zero(measure: Measure | None, cure: str) -> ValueKind:
    """One finite number that is more than 0. `cure` says what to do about a 0."""

    def positive(read: Reader, written: Any, key: str) -> float:
        if (value := read.number(written, key)) == 0:
            raise read.refusal("it is 0, but it must be more than that. " + cure, key)
        return value

    return ValueKind(positive, measure)


def fixed(measure: Measure, least: float = 0.0) -> ValueKind:
    """One number that is the same in every replication."""
    return ValueKind(lambda read, written, key: read.fixed(written, key, least=least), measure)


def count(least: int = 0, infinite: bool = False) -> ValueKind:
    """A whole number, as a float so that it can be infinite."""

    def whole(read: Reader, written: Any, key: str) -> float:
        return read.count(written, key, least=least, infinite=infinite)

    return ValueKind(whole, Measure.COUNT)


def diversion(causes: Trait, branch: Any) -> ValueKind:
    """Where the jobs go that leave unserved for one of these causes. See also `onward`."""

    def routing(read: Reader, written: Any, key: str) -> Routing:
        return replace(_routing(read, written, key), takes=causes)

    return replace(onward(branch), read=routing, lacks=Reads.SERVER)


def onward(branch: Any) -> ValueKind:
    """Where jobs go. It may be a list of conditions, each a group of the keys of `branch`."""
    return ValueKind(_routing, names="node", group=branch, has_many=True)


def _fixed_count(read: Reader, written: Any, *keys: str) -> int:
    return int(read.fixed(written, *keys, least=1, whole=True))


def _counts_by_node(read: Reader, written: Any, key: str) -> dict[str, int]:
    return {
        read.known(name, read.names.nodes, "node", key, name): _fixed_count(read, jobs, key, name)
        for name, jobs in written.items()
    }


def _counts_by_class(read: Reader, written: Any, key: str) -> dict[str, int]:
    if not isinstance(written, dict):
        return {NO_CLASS: int(read.count(written, key))}
    classes = read.names.classes
    return {
        read.known(name, classes, "class", key, name): int(read.count(jobs, key, name))
        for name, jobs in written.items()
    }


def _times_by_class(read: Reader, written: Any, key: str) -> Input | dict[str, Input]:
    if not isinstance(written, dict):
        return read.time(written, key)
    classes = read.names.classes
    return {
        read.known(name, classes, "class", key, name): read.time(time, key, name)
        for name, time in written.items()
    }


def _assembly(read: Reader, written: Any, key: str) -> dict[str, int]:
    classes = read.names.classes
    counts = {
        read.known(name, classes, "class", key, name): int(read.count(jobs, key, name, least=1))
        for name, jobs in written.items()
    }
    if not counts:
        raise read.refusal("it is empty. Give a count for each class, as in {wheel: 2}.", key)
    if sum(counts.values()) > limits.SPLIT_PARTS:
        raise read.refusal(
            Sentence("an assembly can take at most {:,} jobs.", limits.SPLIT_PARTS), key
        )
    return counts


def _room_by_class(read: Reader, written: Any, key: str) -> float | dict[str, float]:
    if not isinstance(written, dict):
        return read.count(written, key, infinite=True)
    classes = read.names.classes
    return {
        read.known(name, classes, "class", key, name): read.count(jobs, key, name, infinite=True)
        for name, jobs in written.items()
    }


def _part_count(read: Reader, written: Any, key: str) -> float:
    parts = read.count(written, key)
    if parts > limits.SPLIT_PARTS:
        raise read.refusal(
            Sentence("a job can be split into at most {:,} parts.", limits.SPLIT_PARTS), key
        )
    return parts


def _gap_in_jobs(read: Reader, written: Any, key: str) -> float:
    if str(written).lower() in ("true", "false"):  # as numbers, they would be gaps of 1 and 0
        cause = Sentence("it takes the gap between two lines at which a job moves, such as 2.")
        raise read.refusal(cause + " For no jockeying, remove it.", key)
    return read.count(written, key, least=1)


def _slot_count(read: Reader, written: Any, key: str) -> Supply:
    read.live_if_needed(written, key, allowed=rules.SETTING_LEVELS)  # `is_rate` needs it valid
    if Dimensions(read.scope.context.parameters, read.names.variables).is_rate(expression(written)):
        cause = "it is a rate, but every gives the period. Write {count: 10, every: 1 h} for 10/h."
        raise read.refusal(cause, key)
    slots = read_level(read, written, key, whole=True, infinite=False)
    if most(slots) == 0:
        raise read.refusal(
            Sentence("there is never a slot, so no job could start. Give at least 1."), key
        )
    return slots


def _chances_by_count(read: Reader, written: Any, key: str) -> tuple[tuple[float, float], ...]:
    pairs = [
        (read.count(jobs, key, str(jobs)), read.probability(chance, key, str(jobs)))
        for jobs, chance in written.items()
    ]
    return tuple(sorted(pairs, reverse=True))


def read_level(read: Reader, written: Any, *keys: str, whole: bool, infinite: bool) -> Supply:
    """A number, a timetable, or a rule that follows variables and timetables."""
    read = read.of(Measure.COUNT if whole else Measure.RATE)
    value = read.live_if_needed(written, *keys, allowed=rules.SETTING_LEVELS)
    if isinstance(value, rules.Rule):
        return rules.LevelRule(**vars(value), most=float(limits.SERVERS) if whole else math.inf)
    return read.level(value, *keys, whole=whole, infinite=infinite)


def _level(read: Reader, written: Any, key: str) -> Supply:
    return read_level(read, written, key, whole=True, infinite=True)


def level_or_teams(team: Any) -> ValueKind:
    """A number of servers, or a group of these keys for each of several names."""

    def servers(read: Reader, written: Any, key: str) -> Any:
        return written if isinstance(written, dict) else _level(read, written, key)

    return ValueKind(servers, Measure.COUNT, group=team, has_many=True, reads=rules.SETTING_LEVELS)


def _routing(read: Reader, written: Any, key: str) -> Routing:
    if isinstance(written, list) and isinstance(written[0], dict):
        return _conditional_routing(read, written, key)
    names = [written] if isinstance(written, str) else list(written)
    for name in names:
        if name in read.names.sources:
            cause = Sentence(
                "{} is a source, and jobs can't be sent to one. Choose a station.", name
            )
            raise read.refusal(cause, key)
    if isinstance(written, dict):
        cure = " Correct them, or send the rest to exit."
        cure += "" if read.names.is_from_file else " To scale them, call normalize_weights()."
        chances = read.chances(written, read.names.targets, "station", key, cure=cure)
        return Routing(chances.path, chances.names, chances.probabilities)
    targets = tuple(read.known(name, read.names.targets, "station", key) for name in names)
    return Routing((*read.path, key), targets)


def _conditional_routing(read: Reader, written: list[dict[str, Any]], key: str) -> Routing:
    branches = []
    for place, own in enumerate(written):
        if "if" in own and place == len(written) - 1:
            cause = Sentence(
                "the last item takes all the other jobs, so it has no if. Add one more item"
            )
            raise read.refusal(Sentence("{}, such as {{to: exit}}.", cause), key, place, "if")
        if "if" not in own and place < len(written) - 1:
            cause = Sentence(
                "it has no if, so no job would get to the items below it. Put it last."
            )
            raise read.refusal(cause, key, place)
        branches.append(BranchPlan(own.get("if"), own["to"], own.get("choose"), own.get("becomes")))
    targets = dict.fromkeys(name for branch in branches for name in branch.to.targets)
    return Routing((*read.path, key), tuple(targets), branches=tuple(branches))


def _is_function_of_job(read: Reader, written: Any, key: str) -> bool:
    if isinstance(written, str | Expression):
        return False
    if required_arguments(written) not in (2, 3):
        cause = f"{name_of(written)} must take (job, network) or (job, network, rng)."
        raise read.refusal(cause, key)
    return True


def _choice(read: Reader, written: Any, key: str) -> Choice:
    if _is_function_of_job(read, written, key):
        return Choice("function", function=written)
    if ranking := read.ranking(written, key, rules.RANKING_TARGETS):
        return Choice("least", least=ranking)
    rule, arguments = read.rule(written, CHOICES, key)
    sample = int(read.count(arguments["of"], key, least=1)) if arguments else 0
    if sample > limits.NODES:
        raise read.refusal(f"it can sample at most {limits.NODES:,} queues.", key)
    return Choice(rule, sample)


def _discipline(read: Reader, written: Any, key: str) -> Discipline:
    if _is_function_of_job(read, written, key):
        return Discipline("function", Trait.REORDERS | Trait.READS_STATE, function=written)
    if ranking := read.ranking(written, key, rules.RANKING_MATCHES):
        return Discipline("least", Trait.REORDERS | Trait.READS_STATE, least=ranking)
    rule, arguments = read.rule(written, _DISCIPLINE_ARGUMENTS, key)
    if rule == "ps":
        return _sharing(read, arguments, key)
    if rule != "round_robin":
        return DISCIPLINES[rule]
    read = read.of(Measure.LENGTH)
    quantum = read.number(arguments.get("quantum", 0), key, "quantum")
    if quantum == 0:
        cause = "round robin needs a quantum above 0, as in round_robin(quantum=2)."
        raise read.refusal(cause, key)
    overhead = read.number(arguments.get("overhead", 0), key, "overhead")
    return replace(DISCIPLINES[rule], quantum=quantum, overhead=overhead)


def _sharing(read: Reader, arguments: dict[str, Any], key: str) -> Discipline:
    sharing = DISCIPLINES["ps"]
    limit = read.count(arguments.get("limit", math.inf), key, "limit", least=1, infinite=True)
    if limit < math.inf:
        sharing = replace(sharing, limit=limit, traits=sharing.traits | Trait.HOLDS)
    if "weight" not in arguments:
        return sharing
    weight = read.live(arguments["weight"], key, "weight", allowed=rules.ON_ARRIVAL)
    if isinstance(weight.term, Folded) and not 0 < weight.term.value < math.inf:
        cause = f"it is {plain(weight.term.value)}, but a weight must be finite and above 0."
        raise read.refusal(cause, key, "weight")
    traits = sharing.traits | Trait.READS_STATE
    return replace(sharing, weight=weight, traits=traits)


def _rate(read: Reader, written: Any, key: str) -> Input | Timetable | rules.LevelRule:
    level = read_level(read, written, key, whole=False, infinite=False)
    if isinstance(level, Timetable | rules.LevelRule):
        return level
    if level == 0:
        return Timetable((0.0,), (0.0,), None)
    with under(*read.path, key):
        return Input((*read.path, key), exponential(rate=level))


def check_batch_size(read: Reader, jobs: float, key: str) -> None:
    """Refuses a batch, of arrivals or in service, that is past the limit."""
    if jobs > limits.BATCH_SIZE:
        raise read.refusal(Sentence("a batch can hold at most {:,} jobs.", limits.BATCH_SIZE), key)


def _batch_sizes(read: Reader, written: Any, key: str) -> Input:
    sizes = read.time(written, key)
    if sizes.distribution.high < 1:
        raise read.refusal(Sentence("no batch would hold a job. Give a size of at least 1."), key)
    check_batch_size(read, sizes.distribution.low, key)
    return sizes


def _moments(read: Reader, written: Any, key: str) -> Floats:
    value = read.value(written, key)
    if isinstance(value, Distribution):
        listed = value.inner if isinstance(value, Affine) else value
        if not isinstance(listed, Sequence):
            cause = "it takes a list or a sequence. For random gaps, use interarrival."
            raise read.refusal(cause, key)
        value = value.draw(DrawState(None), listed.values.size)
    if isinstance(value, np.ndarray) and not value.size:
        return value
    with under(*read.path, key):
        times = numbers("it", value)
    if times[0] < 0:
        raise read.refusal(f"the first is {plain(times[0])}, but a time can't be negative.", key)
    for place in np.flatnonzero(np.diff(times) < 0)[:1]:
        early, late = plain(times[place + 1], 12), plain(times[place], 12)
        raise read.refusal(
            f"value {place + 2} is {early}, before the {late} above it. Sort the times, together "
            "with any column that is replayed beside them.",
            key,
        )
    return times


# Times
LENGTH = number(Measure.LENGTH)
MOMENT = number(Measure.MOMENT)
END = number(Measure.END)
MOMENTS = ValueKind(_moments, Measure.MOMENT)
RANDOM_TIME = ValueKind(Reader.time, Measure.LENGTH, is_drawn=True)
PERIOD = above_zero(Measure.LENGTH, "Give the length of one period, such as 1 day.")
TIMES_BY_CLASS = ValueKind(
    _times_by_class,
    Measure.LENGTH,
    is_drawn=True,
    names="class",
    is_mapping=True,
    for_each_of="initial",
)

# Other numbers
SKILL_SPEED = above_zero(
    Measure.CHANCE, Sentence("To keep a server from a class, leave the class out.")
)
PART_COUNT = ValueKind(_part_count, Measure.COUNT)
GAP_IN_JOBS = ValueKind(_gap_in_jobs, Measure.COUNT)
SLOT_COUNT = ValueKind(_slot_count, Measure.COUNT, reads=rules.SETTING_LEVELS)
RANK = number(None, least=-math.inf)
PROBABILITY = ValueKind(Reader.probability, Measure.CHANCE)
FIXED_COUNT = ValueKind(_fixed_count, Measure.COUNT)
# A whole number, inf, a timetable or a rule.
LEVEL = ValueKind(_level, Measure.COUNT, reads=rules.SETTING_LEVELS)
# A constant one is read as its exponential gaps.
RATE = ValueKind(_rate, Measure.RATE, reads=rules.SETTING_LEVELS)
BATCH_SIZES = ValueKind(_batch_sizes, Measure.COUNT, is_drawn=True)
CHANCES_BY_COUNT = ValueKind(_chances_by_count)  # the largest count first

# Names
ROUTING = ValueKind(_routing, names="node")
STATION = ValueKind(
    lambda read, written, key: read.known(written, read.names.stations, "station", key),
    names="node",
)
COUNTS_BY_NODE = ValueKind(_counts_by_node, names="node", is_mapping=True)
CLASS_CHANCES = ValueKind(
    lambda read, written, key: read.chances(written, read.names.classes, "class", key),
    names="class",
)
COUNTS_BY_CLASS = ValueKind(_counts_by_class, names="class", is_mapping=True)
ASSEMBLY = ValueKind(_assembly, names="class", is_mapping=True)
ROOM_BY_CLASS = ValueKind(_room_by_class, names="class", is_mapping=True, for_each_of="takes")

# Rules
CHOICE = ValueKind(_choice, suggestions=tuple(CHOICES), is_rule=True, reads=rules.RANKING_TARGETS)
DISCIPLINE = ValueKind(
    _discipline, suggestions=tuple(_DISCIPLINE_ARGUMENTS), is_rule=True, reads=rules.RANKING_MATCHES
)
