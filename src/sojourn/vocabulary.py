"""What a model calls its jobs and servers, and Sojourn's own sentences in those words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sojourn.errors import InputError, SojournError, listing, plain, shorten

LONGEST_WORD = 40
# The first ending that fits is replaced.
_PLURALS = [
    (r"person$", "people"),
    (r"child$", "children"),
    (r"(?<!hu)man$", "men"),
    (r"(?<=[wn])ife$", "ives"),
    (r"(?<=[aeo]l|oa)f$", "ves"),
    (r"(?<=craft)$|(?<=staff)$|(?<=sheep)$|(?<=fish)$|(?<=chassis)$", ""),
    (r"(?<=s)is$", "es"),
    (r"(?<=[^aeiou\W])y$", "ies"),
    (r"(?<=[sxz])$|(?<=[cs]h)$", "es"),
    (r"$", "s"),
]
_TAKES_AN = re.compile(r"[AEFHILMNORSX](?![a-z])|(?i:hour|(?!u[^aeiou][aeiou]|eu|one)[aeiou])")
_OURS = re.compile(r"(?<![\w{.\-])(?:([Aa]) )?([Jj]ob|[Ss]erver)(s?)(?![\w}=]|\.[\w{])")


class Noun(NamedTuple):
    """A word for one, and for several."""

    one: str
    many: str

    @classmethod
    def parse(cls, text: str) -> Noun:
        """From "patient", or from both forms, as in "bureau/bureaux"."""
        forms = [" ".join(form.split()) for form in re.split("[/,]", text)]
        if len(forms) > 2 or not all(0 < len(form) <= LONGEST_WORD for form in forms):
            raise InputError(
                f"it is '{shorten(text)}', but it must be a word of up to {LONGEST_WORD} letters, "
                "such as patient, or the words for one and for several, such as child/children."
            )
        if len(forms) == 2:
            return cls(*forms)
        head, *rest = re.split("(?= (?:of|in|on|for) )", forms[0], maxsplit=1)
        if re.search(r"[^aisu\W]s$|people$|children$|(?<!speci)men$", head):
            raise InputError(
                f"'{forms[0]}' looks like a plural. Give the word for one, such as patient, or "
                "both forms, such as lens/lenses."
            )
        ending, new = next(pair for pair in _PLURALS if re.search(pair[0], head))
        return cls(forms[0], "".join([re.sub(ending, new, head, count=1), *rest]))

    def counted(self, number: float) -> str:
        """Such as "1 patient" or "2,000 patients"."""
        return f"{number:,.0f} {self.one if number == 1 else self.many}"


JOB, SERVER = Noun("job", "jobs"), Noun("server", "servers")


def with_article(word: str) -> str:
    """Such as "a user", "an agent" or "an MRI scan"."""
    return f"{'an' if _TAKES_AN.match(word) else 'a'} {word}"


class Sentence(str):
    """One of Sojourn's sentences, for code that doesn't know the model's words.

    It is text in the plain words, which `Vocabulary.retell` can say again. As with `say`, whatever
    a user wrote comes in as a value. An f-string would flatten it, so a longer one takes it as a
    value, or is made with `+`. `at` is the station whose servers are meant.
    """

    template: str
    values: tuple[object, ...]
    at: str | None

    def __new__(cls, template: str, /, *values: object, at: str | None = None) -> Sentence:
        kept = tuple(own if isinstance(own, str | int | float) else str(own) for own in values)
        sentence = super().__new__(cls, template.format(*kept))
        sentence.template, sentence.values, sentence.at = template, kept, at
        return sentence

    @classmethod
    def listing(cls, items: Iterable[str], most: int = 8) -> Sentence:
        """As `listing` joins them."""
        values = list(items)
        return cls(listing(["{}"] * len(values), most=most), *values)

    def __add__(self, other: str) -> Sentence:
        return Sentence("{}{}", self, other)

    def __radd__(self, other: str) -> Sentence:
        return Sentence("{}{}", other, self)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.template, *self.values


class ModelTime(str):
    """A time in a sentence. It gains the model's unit when the sentence is retold."""

    def __new__(cls, time: float | str, digits: int = 6) -> ModelTime:
        return super().__new__(cls, time if isinstance(time, str) else plain(time, digits))


def _given(keys: Any, key: str, otherwise: Noun) -> Noun:
    """A saved result, or a model that is being edited, may hold anything."""
    if isinstance(text := _key(keys, key), str):
        with suppress(InputError):
            return Noun.parse(text)
    return otherwise


def _key(keys: Any, key: str) -> Any:
    return keys.get(key) if isinstance(keys, Mapping) else getattr(keys, key, None)


@dataclass(frozen=True)
class Vocabulary:
    """A model's nouns. `server` is "server" unless it fits every station; `at` gives one's own."""

    job: Noun = JOB
    server: Noun = SERVER
    stations: Mapping[str, Noun] = field(default_factory=dict, compare=False)
    time_unit: str | None = None

    @classmethod
    def of(cls, model: Any) -> Vocabulary:
        """From a network, or from its keys as plain data."""
        usual, section = _given(model, "server_word", SERVER), _key(model, "stations")
        pairs = section.items() if isinstance(section, Mapping) else ()
        stations = {str(name): _given(keys, "server_word", usual) for name, keys in pairs}
        shared, *others = set(stations.values()) or {usual}
        job, unit = _given(model, "job_word", JOB), _key(model, "time_unit")
        server = SERVER if others else shared
        return cls(job, server, stations, unit if isinstance(unit, str) else None)

    def at(self, subject: str | None) -> Vocabulary:
        """For a station, or a class, copy or named server of one. A pool has "servers"."""
        name = subject or ""
        if not name:
            return self
        while name and name not in self.stations:
            name = name[: max(map(name.rfind, "[/#")) + 1][:-1]
        return replace(self, server=self.stations.get(name, SERVER))

    def say(self, sentence: str, /, *values: object, **named: object) -> str:
        """One of Sojourn's sentences, with the model's words for "job", "a server" and so on.

        It is then formatted. Whatever a user wrote, such as a name, must come in as a value, so
        that it is never reworded: `say("No job reaches {}.", station)`.
        """
        return _OURS.sub(self._reworded, sentence).format(*map(self.retell, values), **named)

    def retell(self, text: Any) -> Any:
        """A `Sentence` in the model's words. Anything else stays as it is."""
        if isinstance(text, ModelTime):
            return self.with_unit(text)
        if isinstance(text, Sentence):
            return self.at(text.at).say(text.template, *text.values)
        return text

    def with_unit(self, amount: str) -> str:
        """A time such as "5 min" or "2 days", if the model has a unit."""
        plural = "s" * (self.time_unit == "day" and amount != "1")
        return f"{amount} {self.time_unit}{plural}" if self.time_unit else str(amount)

    def reword(self, error: SojournError) -> None:
        """Retells an error's cause, for the station that its path leads to."""
        is_local = error.path[:1] == ("stations",) and len(error.path) > 1
        error.cause = self.at(str(error.path[1]) if is_local else None).retell(error.cause)

    def _reworded(self, found: re.Match[str]) -> str:
        article, ours, is_plural = found.groups()
        noun = self.job if ours.lower() == "job" else self.server
        word = noun.many if is_plural else noun.one
        word = with_article(word) if article else word
        word = word[0].upper() + word[1:] if found[0][0].isupper() else word
        return word.replace("{", "{{").replace("}", "}}")


PLAIN = Vocabulary()
