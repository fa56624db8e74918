"""A fitted station, as lines of the model file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from sojourn.studies.fit.demand.record import BUSYNESS
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.process.text import onward_lines
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.opening import duty_hours, stays_until_empty, until_closing
from sojourn.studies.fit.stations.record import CrewFit, OrderFit, PatienceFit, StationFit
from sojourn.studies.fit.times import rounding
from sojourn.studies.fit.times.rounding import number, numbers
from sojourn.studies.fit.times.text import service_lines
from sojourn.studies.fit.writer import ModelWriter, comment, entry, group, key_for, units_per_hour

NEVER = "1e9"  # a patience that no wait reaches
MEMBERS_SHOWN = 8


def own_name(word: str, station: str, fit: Fit) -> str:
    """A name for a station's variable or attribute, that no other station's has."""
    if len(fit.stations) == 1:
        return word
    plain = re.sub(r"[^a-z0-9]+", "_", station.lower()).strip("_")[:30]
    return f"{word}_{plain}_{list(fit.stations).index(station) + 1}".replace("__", "_")


def hang_up_attribute(station: StationFit, fit: Fit) -> dict[str, str]:
    """What marks the jobs that will hang up before any wait, whatever they find."""
    found = station.hang_ups
    if found is None or found.if_busy or not any(found.shares):
        return {}
    share = own_name("hang_up_share", station.name, fit)
    return {own_name("hangs_up", station.name, fit): f"uniform(0, 1) < {share}"}


def parameter_lines(writer: ModelWriter, station: StationFit, fit: Fit) -> Iterator[str]:
    """The parameters that the station's rules read."""
    if hours := duty_hours(station, fit):
        name = own_name("on_duty", station.name, fit)
        yield from entry(1, name, _changes(writer, hours), "while jobs come")
    if station.hang_ups and hang_up_attribute(station, fit):
        name, value = own_name("hang_up_share", station.name, fit), station.hang_ups.shares
        yield from entry(1, name, _level(writer, value), "of arrivals, who leave before any wait")


def daily_draw(station: StationFit, fit: Fit) -> dict[str, str]:
    """The variable that says how well a day is staffed, and what is drawn for it each day."""
    days = station.staffing.by_day
    if days is None or days.follows is not None:
        return {}
    weights = [round(1e6 * share) for share in days.shares]
    return {own_name("staffed", station.name, fit): _discrete(days.factors, weights)}


def station_lines(writer: ModelWriter, station: StationFit, fit: Fit) -> Iterator[str]:
    """The station's name and keys."""
    yield f"  {key_for(station.name)}:"
    for key, lines in _keys(writer, station, fit):
        yield from () if key in station.extra_keys else lines
    for key, (value, remark) in station.extra_keys.items():
        yield from entry(2, key, value, remark)
    yield from onward_lines(writer, 2, station.onward, RoutingFit())
    own: list[str] = []
    for name in fit.classes:
        entries = list(_class_lines(writer, station, name, fit))
        own += [f"      {key_for(name)}:", *entries] if entries else []
    yield from ["    per_class:", *own] if own else []


def _keys(
    writer: ModelWriter, station: StationFit, fit: Fit
) -> Iterator[tuple[str, Iterator[str]]]:
    staffing, name = station.staffing, station.name

    def key(name: str, value: str, remark: str = "") -> tuple[str, Iterator[str]]:
        return name, entry(2, name, value, remark)

    yield "servers", _servers(writer, station, fit)
    if stays_until_empty(station, fit):
        yield key("stay_until_empty", "true", "after closing, until nobody is waiting")
    if staffing.crews and staffing.pick != "first":
        yield key("pick", staffing.pick)
    if station.service_rule:
        yield "service", service_lines(writer, 2, station.service_rule, name)
    elif station.service:
        yield "service", writer.distribution(2, "service", station.service, name)
    else:
        yield key("service", "0")
    for word, times, what in (
        ("min_wait", staffing.ring, "waiting that is not queueing, such as ringing"),
        ("unavailable", staffing.unavailable, "a server's pause after a job"),
    ):
        if times:
            value = writer.short([word, "times", *[name] * (writer.stations > 1)], times.expression)
            yield key(word, value, f"{what}, with mean {number(times.mean, 4)}")
    for attribute in hang_up_attribute(station, fit):
        yield key("start_if", f"not job.{attribute}", "some hang up even if a server is free")
    if station.patience or station.hang_ups:
        yield "patience", _patience(writer, 2, station.patience, station, fit)
    order = station.order
    if order.discipline not in ("fifo", "priority", "head_start"):
        yield key("discipline", order.discipline, "from who passed whom in the queue")
    if value := _priority(order, None, fit):
        yield key("priority", value, _ORDERS.get(order.discipline, "no class goes first here"))
    if station.capacity is not None:
        yield key("capacity", str(station.capacity), "jobs present when one was turned away")
    if station.balk:
        yield key("balk", group({length: number(share) for length, share in station.balk.items()}))


def _class_lines(writer: ModelWriter, station: StationFit, name: str, fit: Fit) -> Iterator[str]:
    if station.service_rule:
        yield from service_lines(writer, 4, station.service_rule, station.name, name)
    own, order = station.per_class.get(name), station.order
    if own and own.patience:
        yield from _patience(writer, 4, own.patience, station, fit, name)
    if (value := _priority(order, name, fit)) and value != _priority(order, None, fit):
        yield from entry(4, "priority", value)
    if own:
        yield from onward_lines(writer, 4, own.onward, station.onward)


def _level(writer: ModelWriter, values: Sequence[float]) -> str:
    if values[1:]:
        return writer.timetable(list(values))
    return "inf" if values[0] == math.inf else number(values[0])


def _discrete(values: Sequence[float], weights: Sequence[int]) -> str:
    counts: dict[str, int] = {}
    for value, weight in zip(values, weights, strict=True):
        counts[number(value)] = counts.get(number(value), 0) + weight
    shares = rounding.shares(counts)
    listed = sorted(shares, key=float)
    if len(listed) == 1:
        return listed[0]
    return f"discrete([{', '.join(listed)}], {numbers((shares[each] for each in listed), 9)})"


def _servers(writer: ModelWriter, station: StationFit, fit: Fit) -> Iterator[str]:
    staffing, remark = station.staffing, station.staffing.basis
    if staffing.crews:
        yield f"    servers:  {comment(remark)}"
        for crew in staffing.crews:
            yield from _crew(writer, crew, station, fit)
        return
    value = _level(writer, until_closing(staffing.servers, fit))
    if staffing.at_once > 1:
        remark += f": each named server takes {staffing.at_once} at once"
    if days := staffing.by_day:
        factor = next(iter(daily_draw(station, fit)), "1")
        if days.follows is not None and fit.period.busyness:
            factor = BUSYNESS if days.follows == 1 else f"{BUSYNESS} ** {number(days.follows)}"
        value = f"floor({value} * {factor} + 0.5)"
    yield from entry(2, "servers", _on_duty(value, station, fit), remark)


def _on_duty(count: str, station: StationFit, fit: Fit) -> str:
    hours = duty_hours(station, fit)
    return f"{count} * {own_name('on_duty', station.name, fit)}" if hours else count


def _changes(writer: ModelWriter, values: list[float]) -> str:
    """A timetable with only the times at which it changes, in hours."""
    period, per_hour = writer.period, units_per_hour(writer.unit) or 1.0
    places = [at for at, value in enumerate(values) if not at or value != values[at - 1]]
    hours = ", ".join(f"{number(at * period.every / per_hour, 9)}h" for at in places)
    repeat = "7 * day" if period.week else "day"
    return f"timetable({numbers(values[at] for at in places)}, at=[{hours}], repeat={repeat})"


def _crew(writer: ModelWriter, crew: CrewFit, station: StationFit, fit: Fit) -> Iterator[str]:
    members = ", ".join(crew.members[:MEMBERS_SHOWN])
    if more := len(crew.members[MEMBERS_SHOWN:]):
        members += f" and {more} more"
    yield f"      {crew.name}:  {comment(members)}"
    count = _level(writer, until_closing(crew.servers, fit))
    yield from entry(4, "count", _on_duty(count, station, fit))
    classes = [key_for(name) for name in crew.classes or fit.classes]
    if crew.speed != 1 and classes:
        skill = group({"speed": number(crew.speed)})
        yield f"        classes: {group(dict.fromkeys(classes, skill))}"
    elif crew.classes:
        yield f"        classes: [{', '.join(classes)}]"
    elif crew.speed != 1 and station.service_rule:
        rule, speed = station.service_rule, number(crew.speed)
        yield from service_lines(writer, 4, rule, station.name, divisor=speed)


def _patience(
    writer: ModelWriter,
    depth: int,
    found: PatienceFit | None,
    station: StationFit,
    fit: Fit,
    *job_class: str,
) -> Iterator[str]:
    value, remark, hang_ups = NEVER, "", station.hang_ups
    if found:
        words = ["patience", "times", *[station.name] * (writer.stations > 1), *job_class]
        value = writer.short(words, found.expression)
        remark = f"{found.abandoned:,} of {found.count:,} gave up"
    if hang_ups:
        if hang_ups.if_busy:
            value = f"sometimes({number(1 - hang_ups.shares[0])}, {value})"
        at_once = [f"job.{name}" for name in hang_up_attribute(station, fit)]
        at_once += ["not here.servers"] * hang_ups.if_closed
        if at_once:
            value = f"0 if {' or '.join(at_once)} else {value}"
        if not job_class:
            remark += f"{', and ' * bool(remark)}{hang_ups.count:,} hung up before any wait"
    yield from entry(depth, "patience", value, remark)


_ORDERS = {
    "priority": "smaller goes first, going by who passed whom",
    "head_start": "in order of arrival, less a head start, going by who passed whom",
}


def _priority(order: OrderFit, job_class: str | None, fit: Fit) -> str:
    """The station's `priority`, or a class's there. It is empty if the classes' own will do."""
    if not order.ranks:
        return "0" if fit.priorities and order.is_seen else ""
    if order.by == "class":
        if order.discipline == "priority" and fit.priorities:
            return ""
        amounts = {rank.name: rank.amount for rank in order.ranks}
        last = max(amounts.values()) if order.discipline == "priority" else 0
        value = number(amounts.get(job_class or "", last))
    else:
        weights = [sum(rank.waited) for rank in order.ranks]
        if job_class in order.classes:
            index = order.classes.index(job_class)
            own = [sum(rank.waited[index : index + 1]) for rank in order.ranks]
            weights = own if any(own) else weights
        value = _discrete([rank.amount for rank in order.ranks], weights)
    if order.discipline == "priority":
        return value
    return "now" if value == "0" else f"now - {value}"
