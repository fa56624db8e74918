"""Keys that a planner may guess, or put one level out, with what to write in their place."""

from __future__ import annotations

from collections.abc import Collection

# A key that tells the group, the words that may be tried in that group, and the cure.
_CURES = [
    ("timeout", "deadline", "For a deadline on the whole trip, write timeout: 30 - job.age."),
    ("setup", "changeover cold_start", "Write it as setup."),
    ("breakdown", "maintenance", "For planned stops, write breakdown: {every:, repair:}."),
    ("breakdown", "max_wait same", "It goes inside batch."),
    ("breakdown", "appointments rate_limit", "Write it as slots: {count:, every:}."),
    ("breakdown", "skills", "Skills go in a named server's classes."),
    ("breakdown", "takes", "An assembly goes under joins."),
    ("uptime", "mtbf mttf", "Write it as uptime."),
    ("uptime", "mttr duration", "Write it as repair."),
    ("uptime", "crew", "Name the crew's pool with uses."),
    ("max_wait", "timeout timer", "Write it as max_wait."),
    ("work", "to on_timeout", "Write on_timeout beside timeout, not inside it."),
    ("start_if", "rank after", "It goes in a skill, as in classes: {support: {rank: 2}}."),
    ("count", "skills", "Write it as classes."),
]


def cure_for(word: str, keys: Collection[str]) -> str | None:
    """What to write for an unknown word, in the group that has these keys."""
    cures = (cure for key, words, cure in _CURES if key in keys and word in words.split())
    return next(cures, None)
