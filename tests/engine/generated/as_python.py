"""Rules as Python functions.

A rule's text is also Python, so Python's own evaluator gives a second opinion on the engine's.
"""

import json
import math
import re
from functools import cache
from types import SimpleNamespace

from engine.generated.builder import as_text

import sojourn

POOLS = ("P", "Q", "R", "Beds", "Crew")
FUNCTIONS = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": lambda x: math.floor(x + abs(x) * 1e-14),
    "ceil": lambda x: math.ceil(x - abs(x) * 1e-14),
    "least": lambda rank: rank,
}


class OfState(str):
    """The text of a rule that draws nothing, at a key that has no job."""


class OfJob(str):
    """The same, at a key that has one."""


@cache
def compiled(text):
    return compile(text.replace(".class", ".job_class"), text, "eval")


class Names(dict):
    """What a rule's names mean. `find` supplies each one only when it is read."""

    def __init__(self, find):
        super().__init__(FUNCTIONS, timetable=self.timetable, x="x", y="y", z="z")
        self.find = find

    def __missing__(self, name):
        return self.find(name)

    def timetable(self, values, every, repeat=math.inf):
        return values[min(int(self["now"] % repeat // every), len(values) - 1)]

    def value_of(self, text):
        return eval(compiled(text), {}, self)


class ViewedNode:
    def __init__(self, view):
        self.view = view

    def __getitem__(self, job_class):
        return ViewedNode(self.view.of_class(job_class))

    def __getattr__(self, field):
        return getattr(self.view, field) + (self.view.incoming if field == "jobs" else 0)


def viewed_names(network, job=None):
    def find(name):
        if name in ("job", "previous", "server"):
            view = job if name == "job" else getattr(network, name)
            return SimpleNamespace(**vars(view), **view.attributes)
        if name in ("here", "there"):
            return ViewedNode(getattr(network, name))
        if name == "now":
            return network.now
        for values in (network.variables, network.parameters):
            if name in values:
                return values[name]
        return network.pool(name) if name in POOLS else ViewedNode(network[name])

    return Names(find)


def with_functions(data):
    """The model, with a function in place of each rule that draws nothing."""
    parameters = {}

    def named(timetable):
        """Some functions may not read the clock, so they read a timetable as a parameter."""
        parameters[name := f"timetable{len(parameters)}"] = timetable[0]
        return name

    def sees_more(service):
        """A function is called as the job starts or queues, which is not just when a rule is."""
        by_length = re.search("srpt|shortest_first", str(data))
        return ".waiting" in service or (by_length and re.search(r"\b(here|[A-DJPQST])\b", service))

    def convert(marked, plain, key=None):
        if isinstance(marked, dict):
            return {name: convert(own, plain[str(name)], name) for name, own in marked.items()}
        if isinstance(marked, list):
            return list(map(convert, marked, plain))
        if not isinstance(marked, OfState | OfJob) or (key == "service" and sees_more(plain)):
            return plain
        text = re.sub(r"timetable\(.*?\)", named, plain)
        if isinstance(marked, OfState):
            return lambda network: viewed_names(network).value_of(text)

        def function(job, network):
            return viewed_names(network, job).value_of(text)

        return sojourn.least(function) if marked.startswith("least(") else function

    keys = convert(data, json.loads(as_text(data)))
    return sojourn.Network(**keys, parameters=parameters)
