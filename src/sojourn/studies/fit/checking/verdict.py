"""From the judged figures to a verdict in words, for each station and class and for the whole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sojourn.errors import listing
from sojourn.model.keys import SYSTEM
from sojourn.render.phrases import title
from sojourn.render.units import Units
from sojourn.studies.fit.checking.observed import LOSSES
from sojourn.studies.fit.checking.record import (
    HELD_BACK,
    MOST_NAMED,
    REPLAYED,
    FitVerdict,
    JudgedFigure,
    SubjectVerdict,
)
from sojourn.studies.fit.checking.rule import FAR_OFF, TOLERANCE
from sojourn.studies.fit.part import Missing

TOO_SHORT = f"the log is too short or noisy to rule out an error of {FAR_OFF - 1:.0%}"
_REPLAY_HINTS = {
    True: "something in the arrivals or the times, since a replay of the log's own gives its waits",
    False: "something in how it serves, since a replay of the log's own jobs misses its waits too",
}


def untested(reason: str, missing: Sequence[Missing] = ()) -> FitVerdict:
    """The verdict on a model that was not compared with its log."""
    phrases = list(dict.fromkeys(own.phrase for own in missing))
    return FitVerdict("untested", f"Not tested: {reason}.", missing=phrases)


def verdict_on(
    subjects: Mapping[str, str],
    figures: Sequence[JudgedFigure],
    unit: str | None,
    missing: Sequence[Missing] = (),
    replays: Mapping[str, bool] = {},
) -> FitVerdict:
    """`subjects` has the station of each, which comes before its classes. The system is its own."""
    figures_of, lacks = defaultdict[str, list[JudgedFigure]](list), defaultdict(list)
    for each in figures:
        figures_of[each.address.subject].append(each)
    for lack in missing:
        # What is said of a node that only the model has is of the whole, but can't void its test.
        if lack.subject in (*subjects, SYSTEM):
            lacks[lack.subject].append(lack)
        elif not lack.untestable:
            lacks[SYSTEM].append(lack)
    found: dict[str, SubjectVerdict] = {}
    for name, station in subjects.items():
        doubts = [own for key in (name, station, SYSTEM) for own in lacks[key] if own.untestable]
        outcome = _outcome(figures_of[name], doubts, Units(unit))
        phrases = [own.phrase for own in lacks[name] if not own.untestable and name != SYSTEM]
        if outcome.outcome == "unfit" and name in replays:
            phrases.append(_REPLAY_HINTS[replays[name]])
        if outcome.outcome != "unfit" and name != station and found[station].outcome == "unfit":
            outcome = SubjectVerdict("unfit", "its station is not fit")
        found[name] = SubjectVerdict(outcome.outcome, outcome.reason, list(dict.fromkeys(phrases)))
    general = list(dict.fromkeys(own.phrase for own in lacks[SYSTEM] if not own.untestable))
    overall = _overall(found, subjects)
    return FitVerdict(overall.outcome, overall.reason, found, general, list(figures))


def _outcome(figures: list[JudgedFigure], doubts: list[Missing], units: Units) -> SubjectVerdict:
    """Any figure can fail a subject. To pass, those that a planner acts on must all agree."""
    if failed := [own for own in figures if own.finding == "differs"]:
        first = min(failed, key=lambda own: (bool(own.when), not _is_main(own)))
        return SubjectVerdict("unfit", difference(first, units))
    if doubts:
        return SubjectVerdict("untested", doubts[0].phrase)
    main = [own for own in figures if _is_main(own) and not own.when]
    if not any(own.address.unit == "time" for own in main):
        return SubjectVerdict("untested", "the log has too few rows to test against")
    # Nor does a figure that looks far off pass, just because it may be chance.
    doubtful = [own for own in main if own.finding != "agrees"]
    doubtful += [own for own in figures if not own.when and own.ratio > FAR_OFF]
    if not doubtful:
        return SubjectVerdict("fit")
    if (worst := max(doubtful, key=lambda own: own.ratio)).ratio > 1 + TOLERANCE:
        return SubjectVerdict("unsure", f"{difference(worst, units)}, which may be chance")
    return SubjectVerdict("unsure", TOO_SHORT)


def _is_main(own: JudgedFigure) -> bool:
    return own.address.name in (("response",) if own.address.is_of_system else ("wait", *LOSSES))


def difference(own: JudgedFigure, units: Units) -> str:
    """Such as "average wait: 26 s in the model, 35 s in the log"."""
    model, log = units.alike(own.address.unit, own.model, own.log)
    what = title(own.address).lower()
    if own.when == REPLAYED:
        return f"{what}: {model} in the model, {log} in a replay of the log"
    side = "a model of the earlier days" if own.when == HELD_BACK else "the model"
    return f"{what} {own.when}".rstrip() + f": {model} in {side}, {log} in the log"


def _overall(found: Mapping[str, SubjectVerdict], stations: Mapping[str, str]) -> SubjectVerdict:
    """Its reason is the headline. A class that is too small to tell holds nothing up."""

    def named(*outcomes: str, classes: bool = False) -> list[str]:
        return [
            name
            for name, own in found.items()
            if own.outcome in outcomes and (classes or stations[name] == name)
        ]

    def places(names: list[str]) -> str:
        return listing(["whole cases" if own == SYSTEM else own for own in names], most=MOST_NAMED)

    if failed := named("unfit") or named("unfit", classes=True):
        if len(failed) > 1:
            text = f"the model misses the log for {places(failed)}"
        else:
            text = f"the model misses the log for {places(failed)} ({found[failed[0]].reason})"
        passed = named("fit")
        only_classes = bool(passed and not named("unfit"))
        but = f" With all classes together, it is fit for {places(passed)}." * only_classes
        return SubjectVerdict("unfit", f"Not fit to plan with: {text}.{but}")
    passed, others = named("fit"), named("unsure") + named("untested")
    if passed and not others:
        small = named("unsure", "untested", classes=True)
        but = f" Not confirmed for {places(small)}." if small else ""
        return SubjectVerdict("fit", f"Fit to plan with: the model behaves like the log.{but}")
    if passed:
        named_stations = [name for name in passed if name != SYSTEM]
        some = places(passed)
        if len(named_stations) > MOST_NAMED:
            total = len({*passed, *others} - {SYSTEM})
            some = (
                "whole cases and " * (SYSTEM in passed)
                + f"{len(named_stations)} of the {total} stations"
            )
        text = f"Fit to plan with for {some}. Not confirmed for {places(others)}."
        return SubjectVerdict("unsure", text)
    if unsure := named("unsure"):
        why = found[unsure[0]].reason if len(unsure) == 1 else TOO_SHORT
        text = TOO_SHORT + f" ({why})" * (why != TOO_SHORT)
        return SubjectVerdict("unsure", f"Can't tell if it is fit to plan with: {text}.")
    reasons = [found[name].reason for name in others]
    return SubjectVerdict("untested", f"Not tested: {max(reasons, key=reasons.count)}.")
