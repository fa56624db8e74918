"""What a model declares for its live expressions to read, and the reading that each name means."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sojourn.errors import InputError, nearest, shorten, suggest
from sojourn.model.expressions.live import readings
from sojourn.model.expressions.live.readings import Whose, node_text
from sojourn.model.expressions.live.terms import Reads, Term
from sojourn.model.expressions.tree import Reference
from sojourn.vocabulary import Sentence

_WORDS = ("job", "previous", "server", "here", "there")
# The fields of each kind of thing that has a name.
_FIELDS = {
    "station": readings.STATION_FIELDS,
    "source": readings.SOURCE_FIELDS,
    "join": readings.JOIN_FIELDS,
    "pool": readings.POOL_FIELDS,
}


def declared(name: str, names: Iterable[str]) -> str | None:
    """The name as the model spells it. An expression has µ and μ, say, in one standard form."""
    return next((each for each in names if unicodedata.normalize("NFKC", each) == name), None)


@dataclass(frozen=True)
class Readable:
    """The names in one model, as they are written there."""

    stations: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    joins: tuple[str, ...] = ()
    pools: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    # Each that a source's `attributes` or an `assign` sets. None if a Python function sets some.
    attributes: tuple[str, ...] | None = ()
    server_attributes: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()

    @cached_property
    def _kinds(self) -> dict[str, str]:
        groups = self.stations, self.sources, self.joins, self.pools
        return {name: kind for kind, names in zip(_FIELDS, groups, strict=True) for name in names}

    def reading(self, reference: Reference) -> Term:
        """What a name with a dot reads.

        A node may be called `server` or `job`. It then wins for the fields that it has.
        """
        subject, member = reference.subject, str(reference.member)
        kind = self._kinds.get(subject)
        is_word = subject in _WORDS and not reference.is_quoted
        if kind and (not is_word or member in _FIELDS[kind]):
            if kind != "pool":
                return self._node_field(Reads.NODE, reference, kind)
            _require_no_class(reference, "a pool")
            return readings.PoolField(subject, _field(reference, "a pool", _FIELDS[kind]))
        if not is_word:
            raise self._unknown_subject(reference)
        if subject in ("here", "there"):
            return self._node_field(Reads[subject.upper()], reference, "station")
        _require_no_class(reference, subject)
        if subject == "server":
            return self._of_server(member)
        return self._of_job("job" if subject == "job" else "previous", member)

    def _node_field(self, where: Reads, reference: Reference, kind: str) -> Term:
        job_class, field = reference.job_class, _field(reference, f"a {kind}", _FIELDS[kind])
        if job_class is not None and job_class not in self.classes:
            cure = suggest(job_class, self.classes) if self.classes else "Declare it under classes."
            raise InputError(f"there is no class '{shorten(job_class)}'. {cure}")
        if field not in readings.CLASS_FIELDS:
            _require_no_class(reference, field)
        node = reference.subject if where is Reads.NODE else None
        return readings.NodeField(where, node, field, job_class)

    def _of_job(self, whose: Whose, member: str) -> Term:
        fields = readings.JOB_FIELDS if whose == "job" else readings.PREVIOUS_FIELDS
        if member in fields:
            return readings.JobField(member, whose)
        name = member if self.attributes is None else declared(member, self.attributes)
        if name is not None and member not in readings.JOB_FIELDS:
            return readings.JobAttribute(name, whose)
        known = [f"{whose}.{each}" for each in (*(self.attributes or ()), *fields)]
        if member in readings.JOB_FIELDS:
            raise InputError(f"previous has no '{member}'. {suggest(member, known)}")
        cure = suggest(f"{whose}.{member}", known)
        if nearest(f"{whose}.{member}", known) is None:
            cure = f"Give it a value in a source's attributes. {cure}"
        raise InputError(f"nothing sets the attribute '{shorten(member)}'. {cure}")

    def _of_server(self, member: str) -> Term:
        if member == "idle_for":
            return readings.ServerIdleTime()
        if name := declared(member, self.server_attributes):
            return readings.ServerAttribute(name)
        known = [f"server.{each}" for each in (*self.server_attributes, "idle_for")]
        cure = suggest(f"server.{member}", known)
        if nearest(f"server.{member}", known) is None:
            cure = Sentence("Give it a value in each named server's attributes. {}", cure)
        raise InputError(Sentence("no server has the attribute '{}'. {}", shorten(member), cure))

    def _unknown_subject(self, reference: Reference) -> InputError:
        subject = reference.subject
        if subject == "system":
            return InputError(
                f"{reference} is a metric of a whole replication, which only a per_run measure can "
                "read. During the run, read a station, as in Desk.jobs."
            )
        if subject in self.classes:
            return InputError(
                Sentence(
                    "{} is a class. Read its jobs at a station, as in Desk[{}].waiting.",
                    shorten(subject),
                    shorten(subject),
                )
            )
        near = nearest(subject, [*self._kinds, *_WORDS])
        known = [*map(node_text, self._kinds), *_WORDS]
        cure = f"Did you mean '{node_text(near)}'?" if near else suggest(subject, known)
        return InputError(f"there is no node or pool '{shorten(subject)}'. {cure}")

    def cure_for(self, name: str) -> str | None:
        """What to write, if this bare name is something that needs more than its name."""
        if declared(name, self.attributes or ()):
            return Sentence("For the job's attribute, write job.{}.", name)
        if name in self.classes:
            return f'For the class, put it in quotes, as in job.class == "{name}".'
        if name in self._kinds:
            return f"Say what to read of it, as in {name}.{_FIELDS[self._kinds[name]][0]}."
        if name in self.measures:
            return "It is a measure, which only a per_run measure can read."
        return None


def _field(reference: Reference, owner: str, fields: tuple[str, ...]) -> str:
    member = str(reference.member)
    if member not in fields:
        raise InputError(
            f"{shorten(str(reference))} can't be read during a run: {owner} has no "
            f"'{shorten(member)}'. {suggest(member, fields)}"
        )
    return member


def _require_no_class(reference: Reference, what: str) -> None:
    if reference.job_class is not None:
        raise InputError(
            f"{shorten(str(reference))} can't be read: {what} is not counted by class. "
            "Remove the [ ]."
        )
