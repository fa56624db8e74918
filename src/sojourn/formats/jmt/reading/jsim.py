"""Reads a simulation model, from a .jsimg or .jsimw file."""

from __future__ import annotations

import math
from collections.abc import Collection

from sojourn.errors import InputError, shorten, under
from sojourn.formats.jmt.design import Cap, Design, JmtClass, JmtNode, Region
from sojourn.formats.jmt.draft import tidy
from sojourn.formats.jmt.reading.nodes import read_node
from sojourn.formats.jmt.xml_elements import Element, by_name, inexpressible
from sojourn.model.settings import DEFAULT_PRECISION

# Apart from maxSimulated and seed, these say how JMT is to estimate and log, and nothing about the
# model.
_RUN_SETTINGS = (
    "name debug seed maxTime maxSimulated maxSamples minSamples maxEvents polling "
    "disableStatisticStop logPath logDelimiter logDecimalSeparator logReplaceMode "
    "logExecutionTimestamp"
)
_REGION_PARTS = (
    "regionNode globalConstraint globalMemoryConstraint classConstraint classMemoryConstraint "
    "dropRules classWeight classSize classSoftDeadline classDueDate groupConstraint "
    "groupMemoryConstraint groupClassList"
)


def read_jsim(root: Element) -> Design:
    """The model in an <archive> or a <sim>, still in JMT's own terms."""
    sim = root if root.tag == "sim" else root.expect("name timestamp", "sim jmodel").one("sim")
    sim.expect(_RUN_SETTINGS, "userClass node measure connection blockingRegion preload")
    class_elements = by_name(sim.all("userClass"), "class")
    node_elements = by_name(sim.all("node"), "node")
    if not class_elements or not node_elements:
        raise sim.refusal("the model needs at least one class and one node. Add them in JMT.")
    classes, populations = {}, {}
    for name, element in class_elements.items():
        with under(name):
            classes[name] = _job_class(element)
            if classes[name].is_closed:
                populations[name] = element.integer("customers")
    links: dict[str, dict[str, None]] = {name: {} for name in node_elements}
    for link in (each.expect("source target") for each in sim.all("connection")):
        source, target = (link.known(link.get(end), links, "node") for end in ("source", "target"))
        links[source][target] = None
    nodes = {}
    for name, element in node_elements.items():
        with under(name):
            nodes[name] = read_node(element, name, list(links[name]), classes)
    _preload(sim, classes, populations, nodes)
    _place(root.optional("jmodel"), nodes)
    until = sim.to_number(sim.get("maxSimulated", "-1"), "maxSimulated", -1)
    return Design(
        classes,
        nodes,
        _regions(sim, classes, nodes),
        measures={measure.get("type", "") for measure in sim.all("measure")},
        until=until if until > 0 else None,
        precision=None if until > 0 else _precision(sim),
        seed=_seed(sim),
    )


def _job_class(element: Element) -> JmtClass:
    element.expect("name type priority referenceSource customers softDeadline dueDate")
    if element.get("type") not in ("open", "closed"):
        raise element.unrecognised(f"the class type '{shorten(element.get('type'))}'")
    priority = max(element.integer("priority", -math.inf, "0"), 0)  # as JMT raises it
    return JmtClass(
        element.get("type") == "closed", priority, element.get("referenceSource", ""), element.line
    )


def _precision(sim: Element) -> float | None:
    """JMT gives up on a tight precision at maxSamples, so only a loose one is taken over."""
    asked = [each.to_number(each.get("precision", "0"), "precision") for each in sim.all("measure")]
    return min(asked) if asked and DEFAULT_PRECISION < min(asked) < 1 else None


def _seed(sim: Element) -> int | None:
    if "seed" not in sim.attributes:
        return None
    try:
        return int(sim.get("seed")) % 2**64  # Java's are signed
    except ValueError:
        raise sim.refusal(
            f"seed is '{shorten(sim.get('seed'))}', but it must be a whole number."
        ) from None


def _preload(
    sim: Element,
    classes: dict[str, JmtClass],
    populations: dict[str, int],
    nodes: dict[str, JmtNode],
) -> None:
    preload = sim.optional("preload")
    for station in preload.expect("", "stationPopulations").children if preload else ():
        station.expect("stationName", "classPopulation")
        node = nodes[station.known(station.get("stationName"), nodes, "node")]
        for jobs in (each.expect("refClass population") for each in station.children):
            name = jobs.known(jobs.get("refClass"), classes, "class")
            if count := jobs.integer("population"):
                node.initial[name] = node.initial.get(name, 0) + count
    for name, population in populations.items():
        placed, job_class = sum(node.initial.get(name, 0) for node in nodes.values()), classes[name]
        if placed == 0 < population and job_class.reference in nodes:
            nodes[job_class.reference].initial[name] = population
        elif placed != population:
            cause = (
                f"its population is {population}, but the initial state holds {placed}. "
                "Make them agree in JMT."
            )
            raise InputError(cause, (name,), line=job_class.line)
    for node in nodes.values():
        if node.initial and node.kind in ("source", "sink", "join"):
            raise node.inexpressible(
                f"jobs that start at a {node.kind}", "Start them at a queue or a delay."
            )


def _place(canvas: Element | None, nodes: dict[str, JmtNode]) -> None:
    """Nothing in <jmodel> changes the model: it holds colours, the layout and a what-if plan."""
    for station in canvas.all("station") if canvas else ():
        position, node = station.optional("position"), nodes.get(station.get("name", ""))
        if position and node:
            node.position = [
                tidy(position.to_number(position.get(axis), axis, -math.inf)) for axis in "xy"
            ]


def _regions(
    sim: Element, classes: dict[str, JmtClass], nodes: Collection[str]
) -> dict[str, Region]:
    region_of: dict[str, Region] = {}
    for name, element in by_name(sim.all("blockingRegion"), "region").items():
        with under(name):
            region = _region(element, name, classes, nodes)
            for node in region.nodes if region.caps else ():
                if region_of.setdefault(node, region) is not region:
                    raise inexpressible(f"regions that overlap, as they do at {node}", element.line)
    return region_of


def _region(
    element: Element, name: str, classes: dict[str, JmtClass], nodes: Collection[str]
) -> Region:
    element.expect("name type", _REGION_PARTS)
    if element.get("type", "default") != "default":
        raise element.unrecognised(f"the region type '{shorten(element.get('type'))}'")
    members = [
        each.known(each.expect("nodeName").get("nodeName"), nodes, "node")
        for each in element.all("regionNode")
    ]

    def by_class(tag: str, attribute: str) -> dict[str, Element]:
        entries = by_name(
            [each.expect(f"jobClass {attribute}") for each in element.all(tag)], "class", "jobClass"
        )
        return {
            entry.known(job_class, classes, "class"): entry for job_class, entry in entries.items()
        }

    groups: dict[str, list[str]] = {}
    lists = (group.expect("", "groupClass") for group in element.all("groupClassList"))
    for entry in (each for group in lists for each in group.children):
        job_class = entry.known(entry.expect("jobGroup jobClass").get("jobClass"), classes, "class")
        # JMT counts a class in its first group only.
        if not any(job_class in group for group in groups.values()):
            groups.setdefault(entry.get("jobGroup"), []).append(job_class)
    caps = []
    for what, memory, tag, attribute in (
        ("jobs", "", "classWeight", "weight"),
        ("memory", "Memory", "classSize", "size"),
    ):
        units = dict.fromkeys(classes, 1) | {
            c: each.integer(attribute) for c, each in by_class(tag, attribute).items()
        }
        most = f"max{what.capitalize()}"
        limits = [
            (what, each.expect(most), most, list(classes))
            for each in element.all(f"global{memory}Constraint")
        ]
        for job_class, each in by_class(f"class{memory}Constraint", f"{most}PerClass").items():
            limits.append((f"{what} of {job_class}", each, f"{most}PerClass", [job_class]))
        for each in element.all(f"group{memory}Constraint"):
            group = each.expect(f"jobGroup {most}PerGroup").get("jobGroup")
            limits.append(
                (f"{what} of group {group}", each, f"{most}PerGroup", groups.get(group, []))
            )
        for label, each, key, counted in limits:
            if (size := each.integer(key, -1)) >= 0:
                caps.append(
                    Cap(label, size, {job_class: units[job_class] for job_class in counted})
                )
    if len({cap.label for cap in caps}) < len(caps):
        raise element.refusal("one of its limits is given twice. Remove one.")
    drops = {job_class: not kind.is_closed for job_class, kind in classes.items()}
    for job_class, rule in by_class("dropRules", "dropThisClass").items():
        drops[job_class] = rule.to_flag(rule.get("dropThisClass"), "dropThisClass")
    return Region(name, element.line, list(dict.fromkeys(members)), caps, drops)
