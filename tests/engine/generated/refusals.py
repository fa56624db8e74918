"""The combinations that the reference refuses, and the message that each must get."""

import re
from pathlib import Path
from typing import NamedTuple

REFERENCE = Path(__file__).parents[3] / "docs" / "reference"

# What a feature brings with it.
IMPLIED = {
    "ps": ["limit", "weight"],
    "named_servers": ["rank", "after", "skill_speed", "own_service"],
    "pools": ["uses", "acquire", "pool_shifts", "uses_one_of", "acquire_one_of", "overtaking"],
    "breakdown": ["busy_clock", "maintenance", "stops", "finish_first", "crew"],
    "batch": ["max_wait", "same", "longest", "coming_round"],
    "block": ["free_place"],
    "takes": ["assembly", "assembly_before"],
}


class Refusal(NamedTuple):
    """`row` is in the reference's row for it. Without `features`, it depends on more than two."""

    row: str
    message: str
    features: tuple = ()
    unless: str = ""


NOT_WITH_PS = ["breakdown", "unavailable", "setup", "batch", "slots", "on_interrupt", "pools"]
NOT_WITH_PS += ["named_servers", "start_if", "ruled_pick", "min_wait"]
REFUSALS = [
    *(Refusal("`ps` with `breakdown`", r"\bps\b", ("ps", other)) for other in NOT_WITH_PS),
    Refusal("also a rule for `priority`", "rule for priority", ("ps", "ruled_priority"), "limit"),
    Refusal("Use a weight", r"ps\(limit", ("limit", "preempt")),
    Refusal("Refused without a `limit`", "only a waiting job can move", ("ps", "jockey"), "limit"),
    Refusal("`when_blocked: free_place` with", "free_place", ("free_place", "ps")),
    Refusal("`when_blocked: free_place` with", "free_place", ("free_place", "batch")),
    Refusal("a named server's own `service`", "own", ("own_service", "srpt")),
    Refusal("a named server's own `service`", "own", ("own_service", "shortest_first")),
    Refusal("`preempt` or `srpt` with `batch`", "batch", ("preempt", "batch")),
    Refusal("`preempt` or `srpt` with `batch`", "batch", ("srpt", "batch")),
    Refusal("`becomes` from or to a class with a `route`", "route", ("becomes", "route")),
    *(
        Refusal("`uses` and `every` are refused", "endlessly many", ("inf_servers", other))
        for other in ("maintenance", "crew")
    ),
    Refusal("| a closed class | Refused", "closed|reference", ("closed", "takes")),
    *(
        Refusal("rank is not known", "not known until it arrives", ("on_interrupt", "block", other))
        for other in ("srpt", "ruled_priority")
    ),
    Refusal("a fork whose parts can reach two joins", "both forks end at|can reach both"),
    Refusal("parts that another join waits for", "waits for, can come here"),
    Refusal("a `reference` that no whole job passes", "no cycle|whole"),
    Refusal("a class that is not in `takes`", "would wait for ever"),
    Refusal("takes a class that can't reach it", "nothing would ever be assembled"),
    Refusal("`becomes` from or to a class with a `route`", "can't be combined with the route"),
]


def with_implied(features):
    return {*features, *(name for name, causes in IMPLIED.items() if {*causes} & {*features})}


def traits_of(station):
    """The features of a generated station that some other may be refused with."""
    discipline = station["discipline"]
    found = {key for key in ("preempt", "batch", "jockey") if key in station}
    found |= {discipline.partition("(")[0], station.get("when_blocked")}
    found |= {station.get("when_full")} | (
        {"ruled_priority"} if "'priority'" in str(station) else set()
    )
    found |= {"inf_servers"} if "inf" in str(station["servers"]) else set()
    return found | ({"limit"} if "limit=" in discipline else set())


def refusals_for(features):
    features = with_implied(features)
    return [
        each
        for each in REFUSALS
        if each.features and features >= {*each.features} and each.unless not in features
    ]


def is_accounted_for(message, refusals=REFUSALS):
    return any(re.search(each.message, message) for each in refusals)


def rows_of_the_reference():
    pages = (page.read_text(encoding="utf-8") for page in REFERENCE.rglob("*.md"))
    sections = (part for page in pages for part in re.split(r"\n(?=#)", page))
    return "\n".join(part for part in sections if "refused" in part.lower())
