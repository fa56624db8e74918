"""Refuses a batch whose jobs may need different times, unless it says whose time counts."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from sojourn.errors import InputError
from sojourn.model.distributions.user_defined import JobFunction
from sojourn.model.expressions.live.readings import ClassTest, JobField
from sojourn.model.expressions.live.terms import Reads, Term
from sojourn.model.planning.plan import NO_CLASS, NO_STEP, Role, StationPlan
from sojourn.model.planning.rules import THE_JOB, Rule
from sojourn.model.planning.station_parts import Service
from sojourn.vocabulary import Sentence

_CLASS, _STEP = JobField("class"), JobField("step")
_CURE = "Say whose time counts, with time: longest or time: first"


def check_batch_time(station: StationPlan, roles: Collection[Role]) -> None:
    """`roles` are those that can come to the station."""
    batch = station.batch
    if batch is None or batch.time or batch.max == 1:
        return
    same = [rule.term for rule in batch.same if rule.term is not None]
    admitted = [role for role in roles if station.visit(role).capacity]
    for team in station.teams:
        # For each group of roles that can share a batch, one role for each way to be timed.
        groups: dict[object, dict[object, Role]] = {}
        for role in (role for role in admitted if team.can_serve(role.job_class)):
            if (service := team.service or station.visit(role).service) is not None:
                timing = service.path, _told_by(_readings(station, service, same), role)
                groups.setdefault(_told_by(same, role), {}).setdefault(timing, role)
        for one, other, *_ in (own.values() for own in groups.values() if len(own) > 1):
            field = _STEP if one.job_class == other.job_class else _CLASS
            raise InputError(
                Sentence.listing([_jobs_in(one), _jobs_in(other)])
                + f" have different service times, and can share a batch. {_CURE}, or keep them "
                f"apart with same: [{field}].",
                (*station.path, "batch"),
            )


def _readings(station: StationPlan, service: Service, same: list[Term]) -> list[Term]:
    """Those of a job's class and step that its time depends on. Anything else of it is refused."""
    path = *station.path, "batch"
    if isinstance(service, JobFunction) or (isinstance(service, Rule) and service.term is None):
        cause = "the service time is a Python function, so it may differ within a batch."
        raise InputError(f"{cause} {_CURE}.", path)
    found = list(_unequal(service.term, same)) if isinstance(service, Rule) and service.term else []
    for reading in (own for own in found if own not in (_CLASS, _STEP)):
        cause = f"the service time reads {reading}, which may differ within a batch."
        raise InputError(f"{cause} {_CURE}.", path)
    return found


def _unequal(term: Term, same: list[Term]) -> Iterator[Term]:
    """What the term reads of the job, besides what the jobs of one batch agree on."""
    # Age and wait are compared on arrival, and have grown apart by the start.
    if not term.reads & THE_JOB or (term in same and not term.reads & (Reads.AGE | Reads.WAITED)):
        return
    if not term.operands:
        yield _CLASS if isinstance(term, ClassTest) else term
    for operand in term.operands:
        yield from _unequal(operand, same)


def _told_by(readings: list[Term], role: Role) -> tuple[str | None, int | None]:
    return role.job_class if _CLASS in readings else None, role.step if _STEP in readings else None


def _jobs_in(role: Role) -> str:
    if role.job_class == NO_CLASS:
        return Sentence("jobs with no class")
    return role.job_class if role.step == NO_STEP else f"{role.job_class} at step {role.step + 1}"
