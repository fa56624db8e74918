"""What a generated model says, read from its own text and not from the product's plan."""

import math
import re
from collections import Counter
from types import SimpleNamespace

from engine.generated.as_python import Names

SLACK = 1e-5  # times are rounded to ticks, each time that a speed or a share changes


class Beyond(Exception):
    """The record doesn't hold what a rule reads, or a draw could be anything."""


class Recorded(SimpleNamespace):
    def __getattr__(self, name):
        raise Beyond


def possible(value, names):
    """The values that a number, a distribution or a rule can have. None stands for any."""
    if not isinstance(value, str):
        return {value}
    values, pick, count = set(), 0, 1

    def drawn(options):
        nonlocal count
        count = max(count, len(options))
        return options[pick % len(options)]

    scope = Names(lambda name: getattr(names, name))
    scope.update(empirical=drawn, sequence=drawn, once=lambda value: value, inf=math.inf)
    try:
        while pick < count:
            values.add(scope.value_of(value))
            pick += 1
    except Beyond:
        return None
    return values


def certain(value, names):
    """Its one value, or None."""
    values = possible(value, names)
    return next(iter(values)) if values and len(values) == 1 else None


def is_among(value, values):
    return values is None or any(value == own or abs(value - own) < SLACK for own in values)


def listed(value):
    return value if isinstance(value, list) else [] if value is None else [value]


def claim(written):
    """The units that are certain, and the pools of which one more is taken."""
    if isinstance(written, str):
        return Counter([written]), []
    units = dict(written or {})
    choices = units.pop("one_of", [])
    return Counter(units), choices


def destinations(written):
    """Every name that a routing key gives."""
    if isinstance(written, str):
        return {written}
    items = [own["to"] if isinstance(own, dict) else own for own in written]
    return {name for item in items for name in destinations(item)}


class TeamKeys:
    def __init__(self, name, keys, min_wait):
        self.name, self.keys, self.min_wait = name, keys, min_wait
        self.count = keys.get("count", 1)
        classes = keys.get("classes")
        self.skills = {name: {} for name in classes} if isinstance(classes, list) else classes

    def skill(self, job_class):
        """None if it can't serve them."""
        if self.skills is not None and job_class not in self.skills:
            return None
        own = (self.skills or {}).get(job_class) or {}
        return {"rank": 1, "after": self.min_wait, "speed": 1} | own


class NodeKeys:
    """A station or a join. With `copies` it describes each."""

    def __init__(self, name, model):
        self.name, self.model = name, model
        self.is_join = name in model.get("joins", {})
        self.keys = keys = model["joins" if self.is_join else "stations"][name]
        self.get = keys.get
        written = keys.get("discipline", "fifo")
        self.discipline = written.partition("(")[0]
        arguments = re.findall(r"(\w+)=(?!=)(.*?)(?=, \w+=(?!=)|\)$)", written)
        self.arguments = dict(arguments) if self.discipline != "least" else {}
        self.limit = float(self.arguments.get("limit", "inf"))
        servers = keys.get("servers", 1)
        named = servers if isinstance(servers, dict) else {None: {"count": servers}}
        min_wait = keys.get("min_wait", 0)
        self.teams = {name: TeamKeys(name, own, min_wait) for name, own in named.items()}
        self.stops = listed(keys.get("breakdown"))
        self.batch = keys.get("batch") and {"min": 1} | keys["batch"]
        initial = keys.get("initial", 0)
        self.initial = sum(initial.values()) if isinstance(initial, dict) else initial
        copies = keys.get("copies")
        self.copies = [f"{name}#{number + 1}" for number in range(copies)] if copies else [name]

    def has_skills(self, *keys, classes=None):
        skills = (own for team in self.teams.values() for own in (team.skills or {}).items())
        return any({*keys} & {*own} for name, own in skills if classes is None or name in classes)

    def visit(self, job_class, step=-1):
        own = self.model.get("classes", {}).get(job_class) or {}
        steps = own.get("route", [])
        is_on_route = 0 <= step < len(steps) and steps[step]["at"] == self.name
        return {
            "priority": own.get("priority", 0),
            **self.keys,
            **self.get("per_class", {}).get(job_class, {}),
            **(steps[step] if is_on_route else {}),
        }

    def visits(self, classes=None):
        written = self.model.get("classes") or {None: {}}
        return [
            self.visit(name, step)
            for name, own in written.items()
            if classes is None or (name or "") in classes
            for step in range(-1, len(own.get("route", [])))
        ]

    def has(self, key):
        return any(key in visit for visit in self.visits())

    def capacity(self, job_class, step=-1):
        room = self.visit(job_class, step).get("capacity", math.inf)
        return room.get(job_class, math.inf) if isinstance(room, dict) else room

    def waits_for_arrivals(self, classes):
        """Whether an instant's arrivals, of these classes, can change who is served."""
        visits = self.visits(classes)
        priorities = {visit["priority"] for visit in visits}
        has_priorities = len(priorities) > 1 or any(isinstance(own, str) for own in priorities)
        if self.discipline == "ps":
            return self.limit < math.inf and has_priorities
        return bool(
            has_priorities
            or self.batch
            or self.get("slots")
            or self.get("min_wait")
            or self.has_skills("rank", "after", classes=classes)
            or self.discipline not in ("fifo", "round_robin")
            or any({"uses", "acquire", "start_if"} & set(visit) for visit in visits)
            or any("start_if" in team.keys for team in self.teams.values())
        )
