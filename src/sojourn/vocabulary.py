"""What a model calls its jobs and servers, and Sojourn's own sentences in those words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sojourn.errors import InputError, shorten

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
_OURS = re.compile(r"(?<![\w{.\-])(?:([Aa]) )?([Jj]ob|[Ss]erver)(s?)(?![\w}])")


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

    @classmethod
    def of(cls, model: Any) -> Vocabulary:
        """From a network, or from its keys as plain data."""
        usual, section = _given(model, "server_word", SERVER), _key(model, "stations")
        pairs = section.items() if isinstance(section, Mapping) else ()
        stations = {str(name): _given(keys, "server_word", usual) for name, keys in pairs}
        shared, *others = set(stations.values()) or {usual}
        return cls(_given(model, "job_word", JOB), SERVER if others else shared, stations)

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
        return _OURS.sub(self._reworded, sentence).format(*values, **named)

    def _reworded(self, found: re.Match[str]) -> str:
        article, ours, is_plural = found.groups()
        noun = self.job if ours.lower() == "job" else self.server
        word = noun.many if is_plural else noun.one
        word = with_article(word) if article else word
        word = word[0].upper() + word[1:] if found[0][0].isupper() else word
        return word.replace("{", "{{").replace("}", "}}")


PLAIN = Vocabulary()
