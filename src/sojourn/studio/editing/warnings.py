"""What a valid model does that its author is unlikely to mean."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.errors import SojournError, listing
from sojourn.model.changes import changed
from sojourn.model.planning.flow import State
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, steps_from
from sojourn.runner.scenarios import without_scenarios
from sojourn.studio.editing.needs import place_in_words

MOST_NAMED = 5


def warnings(plan: Plan) -> Iterator[str]:
    """Sources whose jobs are never served, idle stations, and scenarios that no longer fit."""
    say = plan.network.words.say
    stations = [station.name for station in plan.parts.stations]
    sources = [source.name for source in plan.parts.sources]
    for name in sources:
        entries = [state for state in plan.flow.entries if state.node == name]
        if not set(stations) & _nodes_after(plan, entries):
            yield say("Jobs from {} reach no station. Connect it to one.", name)
    reached = _nodes_after(plan, plan.flow.entries)
    if idle := [name for name in stations if name not in reached]:
        rest = [f"{len(idle) - MOST_NAMED} more"] if idle[MOST_NAMED:] else []
        yield say("No job reaches {}.", listing(idle[:MOST_NAMED] + rest, "or"))
    present = {state.role.job_class for state in plan.flow.reachable}
    if empty := [name for name in plan.network.classes if name not in present]:
        yield say(
            "No job belongs to {}. Choose a source's Class.", listing(empty, "or", MOST_NAMED)
        )
    if _closes_regularly(plan) and (manned := [n for n in _never_off_duty(plan) if n in reached]):
        yield say(
            "The servers at {} stay on duty in the hours when no job comes, so they look less "
            "busy. If they go home, press By time of day beside their number.",
            listing(manned, "and", MOST_NAMED),
        )
    plain = without_scenarios(plan.network) if plan.network.scenarios else plan.network
    for name, changes in plan.network.scenarios.items():
        try:
            changed(plain, changes)
        except SojournError as error:
            cause = f"{place_in_words(error.path)}: " * bool(error.path) + error.cause
            yield f"The scenario {name} can't be compared. {cause[0].upper()}{cause[1:]}"


def _closes_regularly(plan: Plan) -> bool:
    """Whether there is a time, each day or week, at which every source's rate is 0."""
    rates = [source.rate for source in plan.parts.sources]
    repeating = [rate for rate in rates if isinstance(rate, Timetable) and rate.period]
    return len(repeating) == len(rates) and any(
        all(next(steps_from(rate, start))[2] == 0 for rate in repeating)
        for own in repeating
        for start in own.starts
    )


def _never_off_duty(plan: Plan) -> Iterator[str]:
    for station in plan.parts.stations:
        counts = (team.count for team in station.teams)
        if all(isinstance(count, float | int) and count < math.inf for count in counts):
            yield station.name


def _nodes_after(plan: Plan, entries: list[State]) -> set[str]:
    found, seen = list(entries), set(entries)
    for state in found:
        onward = {move.target for move in plan.flow.moves[state] if move.target and move.share}
        found += onward - seen
        seen |= onward
    return {state.node for state in found}
