"""A finite capacity region as pools.

A job takes its units at a gate in front, and gives them back on its way out. Only a join has
figures that span several stations. So a job is forked into one part in front of the gate, and the
region's name goes to the join at which that part leaves.
"""

from __future__ import annotations

from itertools import product

from sojourn.errors import InputError
from sojourn.formats.jmt.design import JmtNode, Region
from sojourn.formats.jmt.draft import Entry, Keys, ModelDraft
from sojourn.formats.jmt.traffic import JmtTraffic
from sojourn.formats.jmt.xml_elements import inexpressible


class RegionBorder:
    """Adds one region's pools, and the stations by which jobs come in and go out."""

    def __init__(self, region: Region, traffic: JmtTraffic, draft: ModelDraft) -> None:
        self.region = region
        self.traffic = traffic
        self.draft = draft
        self.members = [traffic.design.nodes[name] for name in region.nodes]
        for node in self.members:
            self._check(node)
        self.visitors = list(
            dict.fromkeys(name for node in self.members for name in traffic.visitors(node))
        )
        taken = {label for name in self.visitors for label in region.units(name)}
        caps = [cap for cap in region.caps if cap.label in taken]
        for cap in caps:
            inside = (pair for node in self.members for pair in node.initial.items())
            if sum(count * cap.units.get(name, 0) for name, count in inside) > cap.size:
                cause = (
                    f"more jobs start inside it than its limit of {cap.size} allows. "
                    "Start them outside in JMT."
                )
                raise InputError(cause, (region.name,), line=region.line)
        self._check_admissions()
        self.pools = {
            cap.label: draft.pool(f"{region.name} {cap.label}", cap.size, region.line)
            for cap in caps
        }
        self.entrances = [
            node
            for node in self.members
            if node.initial
            or any(sender not in region.nodes for sender, _ in traffic.senders[node.name])
        ]
        self.join: Entry | None = None
        if self._can_join():
            self.join = draft.add("joins", draft.free_name(region.name), region.line, {})
        self.onward: dict[str, Keys] = {}  # each class's routing from the join

    def _check(self, node: JmtNode) -> None:
        if node.kind in ("source", "sink", "fork", "join"):
            raise node.inexpressible(f"a {node.kind} inside the region {self.region.name}")
        for name in self.traffic.visitors(node) if node.kind == "switch" else ():
            if any(self.region.units(new) != self.region.units(name) for new in node.becomes[name]):
                raise node.inexpressible(
                    f"a switch between classes that the region {self.region.name} counts apart"
                )

    def _check_admissions(self) -> None:
        """JMT lets in one waiting job for each that leaves, and a pool lets in all that fit."""
        region = self.region
        units = {name: region.units(name) for name in self.visitors}
        waiting = [units[name] for name in units if not region.drops[name]]
        for name, freed in units.items():
            # Two jobs fit only if each was kept out by a limit of which the other takes less than
            # was freed.
            for first, second in product(freed, repeat=2):
                if all(
                    any(own in job and job.get(other, 0) < freed[other] for job in waiting)
                    for own, other in ((first, second), (second, first))
                ):
                    feature = (
                        f"a region where one job of {name} leaves room for several that wait, and "
                        "JMT admits one"
                    )
                    cure = "Give the classes equal weights and sizes, or drop the smaller jobs."
                    raise self._inexpressible(feature, cure)

    def _inexpressible(self, feature: str, cure: str = "Change it in JMT.") -> InputError:
        line = self.region.line
        return InputError(inexpressible(feature, line, cure).cause, (self.region.name,), line=line)

    def _can_join(self) -> bool:
        """A join gives a job back its old class, and knows nothing of where its part has been."""
        traffic = self.traffic
        for node in self.members:
            switches = any(
                set(node.becomes.get(name, [name])) != {name} for name in traffic.visitors(node)
            )
            # JMT counts a job dropped inside as served.
            if switches or "drop" in traffic.full_rules(node) or traffic.routes_by_load(node):
                return False
        for name in self.visitors:
            job_class = traffic.design.classes[name]
            is_counted_inside = job_class.reference in self.region.nodes
            if job_class.is_closed and (is_counted_inside or self.region.drops[name]):
                return False
            exits = [
                node
                for node in self.members
                if name in traffic.leavers(node) and self._outside(node, name)
            ]
            one_target = (
                len({target for node in exits for target in self._outside(node, name)}) == 1
            )
            if not one_target and (len(exits) != 1 or self.keeps_some(exits[0], name)):
                return False
        return bool(self.visitors)

    def _outside(self, node: JmtNode, job_class: str) -> list[str]:
        return [
            target
            for target in self.traffic.targets(node, job_class)
            if target not in self.region.nodes
        ]

    def keeps_some(self, node: JmtNode, job_class: str) -> bool:
        """Whether jobs can go from this node to another inside."""
        return self._outside(node, job_class) != self.traffic.targets(node, job_class)

    def _units(self, job_class: str) -> str | dict[str, int] | None:
        units = {self.pools[label]: count for label, count in self.region.units(job_class).items()}
        return next(iter(units)) if list(units.values()) == [1] else units or None

    def way_in(self, node: JmtNode, job_class: str, onward: str) -> Entry:
        """Leads to the gate, where a job on its way to `node` waits for room or is turned away."""
        name, which = self.region.name, "" if len(self.entrances) == 1 else f" to {node.name}"
        entry = self.draft.helper(f"{name} entry{which}", self.region.line) if self.join else None
        gate = self.draft.helper(f"{name} gate{which}", self.region.line)
        gate.by_class[job_class]["to"] = onward
        if units := self._units(job_class):
            gate.by_class[job_class]["acquire"] = units
            if self.region.drops[job_class]:
                gate.by_class[job_class]["patience"] = 0
        if entry:
            entry.keys |= {"to": [gate.name], "choose": "all"}
        return entry or gate

    def leave(self, entry: Entry, job_class: str, onward: Keys) -> None:
        """Makes `entry` the last station inside for this class."""
        if units := self._units(job_class):
            entry.by_class[job_class]["release"] = units
        if self.join:
            # They can differ only in that one of the ways has a pause.
            if self.onward.setdefault(job_class, onward) != onward:
                raise self._inexpressible(
                    "JMT's order among jobs that leave this region in no time"
                )
            onward = {"to": self.join.name}
        entry.by_class[job_class] |= onward

    def way_out(self, job_class: str, onward: str) -> Entry:
        """For a node that sends some jobs out and keeps others in."""
        way = self.draft.helper(f"{self.region.name} out to {onward}", self.region.line)
        self.leave(way, job_class, {"to": onward})
        return way
