"""Which metrics are shown: those that a user names, or else those whose entries ask to be."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from sojourn.errors import InputError, shorten, suggest
from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import Listed
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import METRICS

MOST_STATIONS = 6  # past this many, the main metrics are the system's alone
MAIN_KINDS = "station", "pool", "system"


class UnknownMetricError(InputError, KeyError):
    """An address that a result lacks. It is a KeyError too, since results are mappings."""


def unknown_metric(address: object, known: Iterable[str]) -> UnknownMetricError:
    """The error for this address, with the nearest of those known."""
    return UnknownMetricError(
        f"there is no metric '{shorten(str(address))}'. {suggest(str(address), known)}"
    )


def _ranks(where: Listed, kind: str) -> dict[Address, int]:
    return {
        Address("", metric.name, percentile): place.rank
        for metric in METRICS.values()
        for place in metric.shown
        if place.where == where and kind in (place.kinds or metric.kinds)
        for percentile in (None, *place.percentiles)
    }


def shown_in(where: Listed, kind: str) -> list[Address]:
    """The metrics that this place shows for this kind of subject, in order, with no subject."""
    ranks = _ranks(where, kind)
    return sorted(ranks, key=ranks.__getitem__)


def at(subject: str, metric: Address) -> Address:
    """The same metric, and any percentile, of this subject."""
    return Address(subject, metric.metric, metric.percentile, metric.measure)


def leading(addresses: Sequence[Address]) -> Address | None:
    """The one that a report opens with: the first of those that rank best."""
    ranks = {kind: _ranks("headline", kind) for kind in ("system", "station")}
    stations = {address.subject for address in addresses if address.subject != SYSTEM}

    def rank(address: Address) -> float:
        if address.measure is not None:
            return 0.0  # the user wrote it, so it is what the study is about
        if address.definition.needs in ("target_wait", "target_response"):
            return 1.0  # the model says what good service is
        if address.name == "wait" and len(stations) == 1:
            return 2.0  # the time in the system is that, and a service time that seldom moves
        own = ranks["system" if address.subject == SYSTEM else "station"]
        return own.get(at("", address), float("inf"))

    return min(addresses, key=rank, default=None)


def metric_names(given: str | Iterable[str] | None) -> list[str]:
    """What a user gave as `metrics`, one name or several, without repeats."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable | None)
    names: list[object] = [given] if is_one else list(given or ())
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"it is {shorten(repr(given))}, but it must be names such as 'Desk.wait'.", ("metrics",)
        )
    return list(dict.fromkeys(str(name).strip() for name in names))


def percents_named(names: Iterable[str]) -> list[float]:
    """The percentiles that a run must keep to answer these names."""
    percents = map(Address.percentile_in, names)
    return [percent for percent in percents if percent is not None and 1 <= percent < 100]


def _is_named(column: Column, name: str) -> bool:
    """A name with no subject, such as `wait`, stands for each station, each pool and the system."""
    subject = column.subject
    is_main = subject.kind in MAIN_KINDS and subject.job_class is None
    return name == column.address or (
        name == column.metric and is_main and not column.needs_its_subject
    )


def selected(columns: Collection[Column], names: Sequence[str]) -> list[Column]:
    """Those named or, with no names, the main ones that the model's features make worth a look."""
    if names:
        return list(
            dict.fromkeys(column for name in names for column in columns if _is_named(column, name))
        )
    subjects = [
        subject
        for subject in dict.fromkeys(column.subject for column in columns)
        if subject.kind in MAIN_KINDS and subject.job_class is None
    ]
    if sum(subject.kind == "station" for subject in subjects) > MOST_STATIONS:
        subjects = [subject for subject in subjects if subject.kind == "system"]
    present, metrics = set(columns), {kind: shown_in("main", kind) for kind in MAIN_KINDS}
    main = (
        Column(subject, metric.name) for subject in subjects for metric in metrics[subject.kind]
    )
    own = [column for column in columns if column.measure and column.metric == column.measure.name]
    return own + [column for column in main if column in present and can_arise(column)]


def can_arise(column: Column) -> bool:
    """Whether its subject has the feature without which it would say nothing."""
    cause = column.address.definition.arises_from
    return ("jobs" if cause == "never" else cause) in column.subject.features


def require_known(names: Sequence[str], models: Iterable[Collection[Column]]) -> None:
    """Each name must fit at least one of the models, which are looked at only until all do."""
    missing, known = list(names), dict[str, None]()
    for columns in models if missing else ():
        missing = [
            name for name in missing if not any(_is_named(column, name) for column in columns)
        ]
        known |= dict.fromkeys(column.address for column in columns)
        if not missing:
            return
    if missing and known:
        raise unknown_metric(missing[0], known)
