"""The words that logs use for how a visit ended."""

from __future__ import annotations

import re

from sojourn.formats.logs.choices import Choices, words
from sojourn.formats.logs.columns.headers import words_in
from sojourn.formats.logs.labels import VisitOutcome
from sojourn.io.tables.dialect import folded

NO_JOB = -2  # a row that stands for nothing that arrived
CUT_SHORT = "timedout", "interrupted"  # as Sojourn's own visit log has them
_WORDS = {
    VisitOutcome.SERVED: (
        "served service answered answer agent handled completed complete done finished resolved "
        "connected treated seen success successful succeeded ok closed solved admitted discharged "
        "home expired eloped ama leftagainstmedicaladvice transfer transferred"
    ),
    VisitOutcome.ABANDONED: (
        "abandoned abandon aban abn hang hangup hungup reneged renege gaveup lwbs "
        "leftwithoutbeingseen missed unanswered noanswer notanswered 499"
    ),
    VisitOutcome.DROPPED: "dropped blocked rejected rejection busy 429 503",
    VisitOutcome.BALKED: "balked balk baulked baulk",
    VisitOutcome.UNFINISHED: (
        "unfinished incomplete inprogress waiting open new pending onhold todo backlog reopened "
        "assigned queued running"
    ),
    NO_JOB: "phantom ghost noshow didnotattend",
}
_MEANINGS = {word: int(outcome) for outcome, known in _WORDS.items() for word in known.split()}
_MEANINGS |= dict.fromkeys(CUT_SHORT, VisitOutcome.UNFINISHED)
_GAVE_UP = re.compile(r"abandon|reneg|h[au]ng ?up|gave up|left (without|before)|not? answer|missed")
_FLAGS = dict.fromkeys(("1", "y", "yes", "true", "t", "x"), True)
_FLAGS |= dict.fromkeys(("0", "n", "no", "false", "f", ""), False)
_FLAG_WORDS = {
    VisitOutcome.SERVED: {"answered", "served", "handled", "connected"},
    VisitOutcome.ABANDONED: {"abandoned", "abandon", "lwbs", "reneged", "missed", "lost"},
}


def plain_meaning(word: str) -> int | None:
    """A `VisitOutcome`, NO_JOB, or None for a word that is not known."""
    word = folded(word).rstrip(".")
    is_http_status = re.fullmatch(r"[2-5][0-3]\d", word)
    return _MEANINGS.get(word, VisitOutcome.SERVED if is_http_status else None)


def says_gave_up(phrase: str) -> bool:
    """Such as "Abandoned in queue". It may still describe how a served call ended."""
    phrase = " ".join(re.findall(r"[^\W_]+", phrase.casefold()))
    return bool(_GAVE_UP.search(phrase)) and not re.search(r"\b(not|non) ?aband", phrase)


def flag_meanings(header: str, texts: list[str]) -> list[int | None]:
    """Each text's outcome under a header such as "Abandoned (Y/N)". For any other column, none."""
    own = set(words_in(header)) - {"is", "was", "call", "flag", "y", "n"}
    for outcome, known in _FLAG_WORDS.items():
        if len(own) == 1 and own <= known and all(text.casefold() in _FLAGS for text in texts):
            return [outcome if _FLAGS[text.casefold()] else 1 - outcome for text in texts]
    return []


def means_gave_up(header: str, texts: list[str], choices: Choices) -> list[bool]:
    """For each text in a column of outcomes, going by its words alone."""
    given = set(map(folded, [*choices.abandoned, *words(choices.abandoned)]))
    meanings = flag_meanings(header, texts) or map(plain_meaning, texts)
    return [
        meaning == VisitOutcome.ABANDONED or says_gave_up(text) or folded(text) in given
        for text, meaning in zip(texts, meanings, strict=True)
    ]
