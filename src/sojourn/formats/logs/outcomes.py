"""How each visit ended: as the log says, or else as its times show."""

from __future__ import annotations

import numpy as np
from scipy import special

from sojourn.errors import InputError, listing, shorten, suggest
from sojourn.formats.logs.choices import NO_COLUMN, Choices, words
from sojourn.formats.logs.columns import evidence
from sojourn.formats.logs.columns.casting import Roles
from sojourn.formats.logs.labels import BLANK, Codes, Labels, VisitOutcome
from sojourn.formats.logs.outcome_words import (
    CUT_SHORT,
    NO_JOB,
    flag_meanings,
    plain_meaning,
    says_gave_up,
)
from sojourn.formats.logs.sifting import RowSieve
from sojourn.formats.logs.timing import Timing
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.table import DataColumn, Flags
from sojourn.io.tables.times import is_blank
from sojourn.notes import Note

# Of the rows. Fewer than this with no known outcome can't move a figure by more than this.
WORTH_ASKING = 0.01
BY_CHANCE = 0.001
SERVED, ABANDONED = VisitOutcome.SERVED, VisitOutcome.ABANDONED


def read_outcomes(
    roles: Roles, labels: dict[str, Labels], timing: Timing, sieve: RowSieve, notes: list[Note]
) -> Codes:
    """Each row's `VisitOutcome`. A row of which nothing is known is unfinished: only an arrival."""
    choices, kept = roles.choices, sieve.kept
    has_server = labels["server"].codes != BLANK if "server" in labels else None
    if "outcome" not in labels:
        if choices.served or choices.abandoned:
            cure = f"Name it with {choices.spell('outcome')}."
            raise InputError(f"the log has no obvious column of outcomes. {cure}")
        outcome = _by_times(kept, roles, timing, has_server, notes)
        served = kept & (outcome == SERVED)
        if (unseen := _never_seen(served, served, roles, labels, timing)).any():
            outcome[unseen] = ABANDONED
            text = "Jobs with no start and no service came when waits were long, so they are"
            notes.append(Note(f"{text} taken to have given up ({_rows(unseen)}).", "remark"))
        return outcome
    codes, names = labels["outcome"]
    given = _given(names, choices)
    flags = flag_meanings(roles["outcome"].name, [*names, ""])
    plain = flags or [*map(plain_meaning, names), None]
    if flags and len(set(flags[:-1])) > 1:
        plain[-1] = None  # beside both Y and N, a blank says nothing
    meanings = [given.get(code, BLANK if own is None else own) for code, own in enumerate(plain)]
    outcome = np.array(meanings, dtype=np.intp)[codes]
    if (is_blank_row := kept & (outcome == BLANK) & (codes == BLANK)).any():
        outcome[is_blank_row] = _by_times(is_blank_row, roles, timing, has_server, notes)[
            is_blank_row
        ]
        notes.append(
            Note(f"The times decide the outcome of {_rows(is_blank_row)} with none.", "remark")
        )
    if (unknown := kept & (outcome == BLANK)).any():
        was_served = unknown & _shows_service(roles, timing, outcome, has_server)
        gave_up = unknown & ~was_served & np.array([*map(says_gave_up, names), False])[codes]
        for rows, meaning, how in (
            (was_served, SERVED, "served, as the times show"),
            (gave_up, ABANDONED, "giving up"),
        ):
            outcome[rows] = meaning
            if rows.any():
                taken = _listed(Labels(codes[rows], names))
                notes.append(
                    Note(f"The outcome is taken as {how}, in {_rows(rows)} of {taken}.", "method")
                )
    # A ticket machine's "no show" is someone who took a number and left. A booking's never came.
    doubtful, served = kept & (outcome == NO_JOB), kept & (outcome == SERVED)
    if (left := _never_seen(doubtful, served, roles, labels, timing)).any():
        outcome[left] = ABANDONED
        text = f"Rows of {_listed(Labels(codes[left], names))} came when waits were long, so they"
        notes.append(Note(f"{text} are taken to have given up ({_rows(left)}).", "remark"))
    for code in (code for code, meaning in enumerate(meanings) if meaning == NO_JOB):
        reason = f"the outcome '{shorten(names[code])}' is not a real job"
        sieve.leave((codes == code) & ~left, reason)
    _settle_the_rest(outcome == BLANK, labels["outcome"], roles, sieve)
    _remark_on_cut_short(outcome, labels["outcome"], kept, notes)
    return np.where(outcome < 0, VisitOutcome.UNFINISHED, outcome)


def count_outcomes(roles: Roles, labels: dict[str, Labels], kept: Flags) -> dict[str, int]:
    """As the log spells them. A flag such as Y comes with its header."""
    if "outcome" not in labels:
        return {}
    (codes, names), header = labels["outcome"], roles["outcome"].name
    names = [f"{header}={name}" for name in names] if flag_meanings(header, names) else names
    return Labels(codes[kept], names).counts()


def _rows(rows: Flags) -> str:
    return f"{rows.sum():,} row" + "s" * int(rows.sum() != 1)


def _listed(labels: Labels) -> str:
    return listing(f"'{shorten(name, 40)}'" for name in labels.counts())


def _given(names: list[str], choices: Choices) -> dict[int, int]:
    keys = [folded(name) for name in names]
    given: dict[int, int] = {}
    for outcome, texts in ((SERVED, choices.served), (ABANDONED, choices.abandoned)):
        whole = [[text] if folded(text) in keys else words([text]) for text in texts]
        for word in (word for each in whole for word in each):
            if folded(word) not in keys:
                raise InputError(
                    f"no row has the outcome '{shorten(word)}'. {suggest(word, names[:1000])}"
                )
            given |= {code: int(outcome) for code, key in enumerate(keys) if key == folded(word)}
    return given


def _by_times(
    rows: Flags, roles: Roles, timing: Timing, has_server: Flags | None, notes: list[Note]
) -> Codes:
    """A job that left without a service gave up. Any other was served."""
    outcome = np.full(len(rows), SERVED.value)
    if timing.service is None:
        return outcome
    has_left = np.zeros(len(rows), dtype=bool)
    for times in (timing.end, timing.left_after, timing.wait if "wait" in roles else None):
        has_left |= False if times is None else ~np.isnan(times)
    gave_up, sign = rows & has_left & ~(timing.service > 0), "a wait but no service"
    if "start" in roles and "arrival" in roles and timing.start is not None:
        gave_up &= np.isnan(timing.start)
        if roles.cast["start"].kind != "clock" and gave_up.any():
            # A start that can't be read is still a start.
            column = DataColumn(roles.table.where(gave_up), roles["start"].place)
            gave_up[gave_up] = is_blank(column) | timing.is_placeholder[gave_up]
        sign = "an end but no start"
    elif "wait" not in roles and timing.left_after is None:
        return outcome
    elif has_server is None:
        gave_up &= np.isnan(timing.service)
    else:
        gave_up &= ~has_server
    if gave_up.any():
        outcome[gave_up] = ABANDONED
        notes.append(
            Note(f"A job with {sign} is taken to have given up ({_rows(gave_up)}).", "remark")
        )
    return outcome


def _never_seen(
    rows: Flags, served: Flags, roles: Roles, labels: dict[str, Labels], timing: Timing
) -> Flags:
    """Rows with only an arrival gave up if they go with long waits. A slip may come at any time."""
    wait, found = timing.wait, np.zeros(len(rows), dtype=bool)
    if wait is None or timing.service is None or not {"arrival", "start"} <= roles.cast.keys():
        return found
    is_bare = rows & np.isnan(wait) & ~(timing.service > 0)
    if "server" in labels:
        is_bare &= labels["server"].codes == BLANK
    station = labels["station"].codes if "station" in labels else np.zeros(len(rows), np.intp)
    for code in np.unique(station[is_bare]):
        bare, seen = (
            np.flatnonzero(own & (station == code)) for own in (is_bare, served & (wait >= 0))
        )
        if not seen.size:
            continue
        seen = seen[np.argsort(timing.arrival[seen], kind="stable")]
        later = np.searchsorted(timing.arrival[seen], timing.arrival[bare])
        bare, later = bare[later < len(seen)], later[later < len(seen)]  # the rest may still wait
        is_long = wait[seen] > np.median(wait[seen])
        met = is_long[np.unique(later)]
        chance = special.bdtrc(met.sum() - 1, len(met), is_long.mean())
        found[bare] = chance < BY_CHANCE
    return found


def _shows_service(roles: Roles, timing: Timing, outcome: Codes, has_server: Flags | None) -> Flags:
    """A time from arrival to end shows nothing, since those who give up have one too."""
    if timing.service is None:
        return np.zeros(len(outcome), dtype=bool)
    has_time = timing.service > 0
    looks_served = (
        has_time if has_server is None else (timing.service >= 0) & (has_time | has_server)
    )
    lost = has_time[outcome == ABANDONED]
    is_telling = timing.wait is not None or roles.covers != "service" or lost.size
    if is_telling and not evidence.mostly(lost):
        return np.asarray(looks_served)
    if has_server is not None and not evidence.mostly(has_server[outcome == ABANDONED]):
        return np.asarray(looks_served & has_server)
    return np.zeros(len(outcome), dtype=bool)


def _settle_the_rest(unknown: Flags, labels: Labels, roles: Roles, sieve: RowSieve) -> None:
    unknown, choices, header = unknown & sieve.kept, roles.choices, roles["outcome"].name
    strange = Labels(labels.codes[unknown], labels.names).counts()
    is_settled = choices.served and choices.abandoned
    if unknown.sum() > WORTH_ASKING * sieve.kept.sum() and not is_settled:
        counts = listing(f"{shorten(name, 40)} ({count:,})" for name, count in strange.items())
        word = next(iter(strange))
        roles.ask(
            f"'{shorten(header)}' has outcomes whose meaning is not obvious: {counts}.",
            [roles.cast["outcome"]],
            {"abandoned": word},
            {"served": word},
            {"where": f"{header}!={word}"},
            {"outcome": NO_COLUMN},
        )
        raise roles.questions[-1]
    for name in list(strange)[:5]:
        reason = f"the outcome '{shorten(name)}' is neither served nor abandoned"
        sieve.keep_arrival(unknown & (labels.codes == labels.names.index(name)), reason)
    sieve.keep_arrival(unknown, "the outcome is not known")


def _remark_on_cut_short(outcome: Codes, labels: Labels, kept: Flags, notes: list[Note]) -> None:
    places = [code for code, name in enumerate(labels.names) if folded(name) in CUT_SHORT]
    is_cut_short = kept & (outcome == VisitOutcome.UNFINISHED) & np.isin(labels.codes, places)
    if is_cut_short.any():
        notes.append(
            Note(
                f"{is_cut_short.sum():,} visits timed out or were interrupted. They count only as "
                "arrivals, so the fitted service times may be too short. Add the timeout or "
                "on_interrupt to the model yourself."
            )
        )
