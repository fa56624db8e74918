"""Refuses a reading at a key where it makes no sense, and says what to write there."""

from __future__ import annotations

from typing import NoReturn

from sojourn.errors import InputError, shorten
from sojourn.model.expressions.live.terms import Draw, Reads, Term
from sojourn.vocabulary import Sentence

# How a message lists what a key can read.
_WORDS = {
    Reads.METRIC: "metrics such as Desk.wait",
    Reads.TIMETABLE: "timetables",
    Reads.VARIABLE: "variables",
    Reads.DRAW: "distributions",
    Reads.CLOCK: "now",
    Reads.NODE: "fields such as Desk.jobs",
    Reads.HERE: "here",
    Reads.THERE: "there",
    Reads.ATTRIBUTE: Sentence("the job's attributes"),
    Reads.JOB: "job.class",
    Reads.SERVER: Sentence("the server's attributes"),
    Reads.PREVIOUS: "previous",
}
_CONTINUOUS = Reads.CLOCK | Reads.AGE | Reads.WAITED | Reads.BUSY_TIME | Reads.IDLE_FOR
_OF_THE_JOB = Reads.VISIT | Reads.SERVED
_REASONS = {
    Reads.THERE: "It is the candidate in choose: least(...).",
    Reads.HERE: "This key belongs to no station, so name one, as in Desk.jobs.",
    Reads.SERVED: "It is known only when a visit ends.",
    Reads.WAITED | Reads.VISITS: Sentence("The job is not at a node then."),
    Reads.SERVER | Reads.IDLE_FOR | Reads.PREVIOUS: Sentence("No server has the job then."),
}


def require_allowed(term: Term, allowed: Reads) -> None:
    """Refuses the first reading that is not among those that the key allows."""
    if term.reads in allowed:
        return
    leaf = next(each for each in term.walk() if not each.operands and each.reads not in allowed)
    name = "a distribution" if isinstance(leaf, Draw) else shorten(str(leaf))
    cure = _cure(leaf.reads & ~allowed, allowed)
    raise InputError(Sentence("{} can't be used here. {}", name, cure))


def refuse_as_live(what: str) -> NoReturn:
    """Refuses something live at a key that takes none."""
    raise InputError(
        f"{what} can't be used here, since this value must be known before the run. Give a number, "
        "or an expression of parameters."
    )


def _cure(refused: Reads, allowed: Reads) -> str:
    known = ["numbers", "parameters", *(text for kind, text in _WORDS.items() if kind in allowed)]
    choices = Sentence("This key can read {}.", Sentence.listing(known, most=len(known)))
    if refused & Reads.DRAW:
        holder = "an attribute" if Reads.ATTRIBUTE in allowed else "a variable"
        keep = f", or draw it into {holder} and read that" if Reads.VARIABLE in allowed else ""
        return f"To draw one value for each replication, wrap it in once(...){keep}."
    if Reads.NODE not in allowed and Reads.VARIABLE in allowed and not refused & Reads.CLOCK:
        return choices + " To follow a queue, let a control assign a variable."
    if Reads.VARIABLE not in allowed:
        return choices
    if refused & _OF_THE_JOB and not allowed & _OF_THE_JOB:
        return Sentence("This key is not about one job. {}", choices)
    if refused & _CONTINUOUS and Reads.CLOCK not in allowed:
        reason = "It grows all the time, and this key is worked out only when something changes."
        if refused & Reads.CLOCK:
            return f"{reason} Use a timetable, such as timetable([0, 1], at=[0, 5])."
        return f"{reason} " + choices
    reasons = (reason for kinds, reason in _REASONS.items() if refused & kinds)
    return next((Sentence("{} {}", reason, choices) for reason in reasons), choices)
