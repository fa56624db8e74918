"""A product-form model, from a .jmva file.

It has visit counts but no routes, and any routes that give them will do.
"""

from __future__ import annotations

import math
from collections.abc import Collection

from sojourn import limits
from sojourn.errors import InputError, under
from sojourn.formats.jmt.draft import ModelDraft, tidy, weighted
from sojourn.formats.jmt.rules import Value, field_of, stepwise
from sojourn.formats.jmt.xml_elements import Element, by_name, inexpressible
from sojourn.model.keys import EXIT


def translate_jmva(root: Element) -> ModelDraft:
    """The model in a <model> element, with exponential times and routes made up to suit."""
    # algParams picks a way to solve the model, and whatIf plans a sweep of it.
    root.expect("jaba", "description parameters algParams whatIf")
    parameters = root.one("parameters").expect("", "classes stations ReferenceStation")
    classes = by_name(_counted(parameters.one("classes"), "closedclass openclass"), "class")
    elements = by_name(
        _counted(parameters.one("stations"), "listation delaystation ldstation"), "station"
    )
    draft = ModelDraft()
    draft.classes = {name: {} for name in classes}
    for name, element in elements.items():
        draft.reserve(name, element.line)
    stations = {}
    for name, element in elements.items():
        with under(name):
            stations[name] = _station(element, name, classes, draft)
    references = _references(parameters.optional("ReferenceStation"), classes)
    for name, element in classes.items():
        with under(name):
            element.expect(
                "name priority " + ("population" if element.tag == "closedclass" else "rate")
            )
            if element.get("priority", "0") != next(iter(classes.values())).get("priority", "0"):
                raise inexpressible(
                    "JMVA's priorities, whose results depend on routes that the file lacks",
                    element.line,
                )
            visits = {station: counts[name] for station, counts in stations.items() if counts[name]}
            if not visits:
                raise element.refusal(
                    "this class visits no station. Give it a visit in JMT, or remove it."
                )
            if element.tag == "openclass":
                _open(element, name, visits, references.get(name), draft)
            else:
                _closed(element, name, visits, references.get(name), draft)
    return draft


def _counted(holder: Element, tags: str) -> list[Element]:
    children = holder.expect("number", tags).children
    if not children or holder.integer("number", default=str(len(children))) != len(children):
        raise holder.refusal(
            f"{holder} says {holder.get('number', '0')}, and lists {len(children)}. "
            "Save it again in JMT."
        )
    return children


def _references(holder: Element | None, classes: Collection[str]) -> dict[str, Element]:
    entries = by_name(holder.expect("number", "Class").children, "class") if holder else {}
    return {
        entry.known(name, classes, "class"): entry.expect("name refStation")
        for name, entry in entries.items()
    }


def _by_class(holder: Element, tag: str, classes: Collection[str]) -> dict[str, Element]:
    entries = by_name(
        [each.expect("customerclass") for each in holder.expect("", tag).children],
        "class",
        "customerclass",
    )
    for name in (name for name in classes if name not in entries):
        raise holder.refusal(f"{holder} has no entry for class '{name}'. Save it again in JMT.")
    return {entry.known(name, classes, "class"): entry for name, entry in entries.items()}


def _station(
    element: Element, name: str, classes: Collection[str], draft: ModelDraft
) -> dict[str, float]:
    """Adds the station, and returns each class's visits to it."""
    element.expect("name servers", "servicetimes visits")
    counts = _by_class(element.one("visits"), "visit", classes)
    visits = {each: entry.to_number(entry.text, "a visit count") for each, entry in counts.items()}
    tag = "servicetimes" if element.tag == "ldstation" else "servicetime"
    times = {}
    for each, entry in _by_class(element.one("servicetimes"), tag, classes).items():
        texts = (
            entry.text.removesuffix(";").split(";") if element.tag == "ldstation" else [entry.text]
        )
        values = [entry.to_number(text.strip(), "a service time") for text in texts]
        if visits[each]:
            times[each] = values
    speed = None
    if element.tag == "ldstation":
        # `solve` looks for `here`, but a station of that name would take its meaning.
        jobs = field_of(name if draft.has("here") else "here", "jobs")
        servers, speed = _by_load(list(times.values()), element, jobs)
    else:
        servers = math.inf if element.tag == "delaystation" else element.integer("servers", 1, "1")
    # With different means, a queue has the product form under processor sharing, and not under
    # FCFS.
    shared = servers < math.inf and len({values[0] for values in times.values()}) > 1
    keys = {"servers": None if servers == 1 else servers, "discipline": "ps" if shared else None}
    station = draft.add("stations", name, element.line, keys | {"speed": speed})
    for each, values in times.items():
        station.by_class[each]["service"] = (
            f"exponential(mean={tidy(values[0])})" if values[0] else 0
        )
    return visits


def _by_load(times: list[list[float]], element: Element, jobs: str) -> tuple[float, Value | None]:
    """A load-dependent station lists the time between departures with 1, 2, ... jobs there.

    That is some equal servers if it can be, and otherwise one whose speed follows the jobs.
    """
    times = [values for values in times if any(values)]
    if not all(map(all, times)):
        raise inexpressible("a load-dependent service time that is 0 at some loads", element.line)
    longest = max(times, key=len, default=[1.0])
    speeds = [longest[0] / time for time in longest]

    def fits(speeds: list[float]) -> bool:
        # Past the end of a list, its last time holds.
        pairs = (
            (values[0] / values[min(n, len(values) - 1)], speed)
            for values in times
            for n, speed in enumerate(speeds)
        )
        return all(math.isclose(own, speed, rel_tol=1e-6) for own, speed in pairs)

    listed, servers = element.integer("servers", 1, "1"), round(min(speeds[-1], len(speeds)))
    if (
        servers
        and listed in (1, servers)
        and fits([min(n + 1, servers) for n in range(len(speeds))])
    ):
        return servers, None
    if listed > 1 or not fits(speeds):
        feature = (
            "load-dependent service times with several servers, or that follow the load in "
            "another way for each class"
        )
        raise inexpressible(feature, element.line)
    return 1, stepwise(jobs, {n: tidy(speed) for n, speed in enumerate(speeds, 1)})


def _route(visits: dict[str, float], end: str, name: str, draft: ModelDraft) -> dict[str, float]:
    """Sends a class along the stations in order, and returns the chances of where it goes first.

    A job passes by a station that has under one visit, and goes round again at one that has more.
    """
    if sum(count < 1 for count in visits.values()) ** 2 * len(draft.classes) > limits.MODEL_VALUES:
        raise InputError(
            "it passes by too many stations to write its routes out. Merge some of them in JMT."
        )
    onward = {end: 1.0}
    for station, count in reversed(visits.items()):
        leaving = _either(station, onward, 1 / max(count, 1.0))
        draft.sections["stations"][station].by_class[name]["to"] = weighted(leaving)
        onward = _either(station, onward, 1 - min(count, 1.0))
    return onward


def _either(station: str, onward: dict[str, float], going_on: float) -> dict[str, float]:
    chances = {station: 1 - going_on} | {each: going_on * share for each, share in onward.items()}
    return {each: share for each, share in chances.items() if share}


def _open(
    element: Element,
    name: str,
    visits: dict[str, float],
    reference: Element | None,
    draft: ModelDraft,
) -> None:
    station = reference.get("refStation") if reference else None
    if reference and station in draft.sections["stations"] and visits.get(station) != 1:
        # JMVA would give the class's figures for one visit there, and Sojourn gives them for one
        # job.
        feature = (
            f"an open class whose reference station, {station}, doesn't have exactly one visit"
        )
        raise inexpressible(feature, reference.line, "Make the arrival process its reference.")
    rate = element.to_number(element.get("rate"), "rate")
    keys = {"rate": tidy(rate), "class": name, "to": weighted(_route(visits, EXIT, name, draft))}
    draft.add("sources", draft.free_name(f"{name} arrivals"), element.line, keys)


def _closed(
    element: Element,
    name: str,
    visits: dict[str, float],
    reference: Element | None,
    draft: ModelDraft,
) -> None:
    if reference is None:
        start = next((station for station, count in visits.items() if count == 1), None)
    else:
        start = reference.get("refStation")
    if start not in visits:
        # With no station to count at, a cycle is the visits as they are written.
        start = draft.helper(f"{name} cycle", element.line).name
    others = {
        station: count / visits.get(start, 1.0)
        for station, count in visits.items()
        if station != start
    }
    entry = draft.sections["stations"][start]
    entry.by_class[name]["to"] = weighted(_route(others, start, name, draft))
    if population := element.integer("population"):
        entry.keys.setdefault("initial", {})[name] = population
    draft.classes[name]["reference"] = start
