"""The forms, made from the model's own declarations of its keys. A key that is added there appears here."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from sojourn.model.hints import RANDOM_TIMES, SUGGESTIONS
from sojourn.model.network import Network
from sojourn.studio.references import KINDS, NAMING_KEYS, NODE_SECTIONS

HIDDEN = {"format", "position", *NODE_SECTIONS}

# Shown first and always. The other keys are folded away until they are given.
FIRST = {
    "Source": ["interarrival", "to"],
    "Station": ["servers", "service", "to"],
    "Join": ["needs", "to"],
    "Network": ["name", "time_unit", "parameters", "run"],
    "RunSettings": ["until", "replications"],
    "JobClass": ["priority"],
    "Server": ["count"],
    "Breakdown": ["uptime", "repair"],
    "Batch": ["min", "max"],
}

NEXT = [
    "capacity",
    "when_full",
    "patience",
    "target_wait",
    "discipline",
    "rate",
    "until",
    "limit",
    "warmup",
    "seed",
]

# The keys' own descriptions are used, except where a newcomer would meet the file's syntax at the first step.
HELP = {
    "servers": "How many jobs can be served at once: a number, inf for no limit, or a timetable of shifts.",
    "parameters": "Names to use in place of numbers in any field. Each plain number gets a slider.",
}
EXAMPLES = {
    "servers": "3, or timetable([2, 5, 3], every=60)",
    "rate": "12/h, or timetable([0.2, 0.8], every=60)",
    "times": "[0, 2.5, 7]",
    "balk": "{5: 0.5, 10: 1}",
    "route": "[Triage, Doctor]",
    "percentiles": "[80, 99.9]",
}

# Where the key's own name would not tell a newcomer enough.
LABELS = {
    "to": "Send jobs to",
    "choose": "How to choose",
    "becomes": "Change class to",
    "interarrival": "Time between arrivals",
    "rate": "Arrival rate",
    "times": "Arrival times",
    "first": "First arrival",
    "service": "Service time",
    "balk": "Refusing to queue",
    "uses": "Shared resources",
    "on_drop": "If full, send to",
    "on_abandon": "If they give up, send to",
    "pick": "Which server",
    "unavailable": "Time away after a job",
    "discipline": "Queue order",
    "preempt": "Interruptions",
    "initial": "Jobs at the start",
    "per_class": "Differences by class",
    "needs": "Parts needed",
    "run": "The run",
    "warmup": "Warm-up",
    "every": "Report every",
}

# Each shape's name, what it suits, and its arguments: a label, and a first value in terms of the mean so far.
_MEAN = {"label": "Mean", "times_mean": 1}
_SD = {"label": "Std deviation", "times_mean": 0.3}
_LOW, _HIGH = {"label": "Least", "times_mean": 0.5}, {"label": "Most", "times_mean": 1.5}
SHAPES = {
    "exponential": (
        "Exponential",
        "Wholly random: many short times and a few long ones.",
        {"mean": _MEAN},
    ),
    "lognormal": (
        "Lognormal",
        "A typical time with a long tail, like most human work.",
        {"mean": _MEAN, "sd": _SD},
    ),
    "triangular": (
        "Triangular",
        "For when you can only estimate the extremes and the usual time.",
        {"low": _LOW, "mode": {"label": "Likeliest", "times_mean": 1}, "high": _HIGH},
    ),
    "uniform": (
        "Uniform",
        "Any time between two limits is equally likely.",
        {"low": _LOW, "high": _HIGH},
    ),
    "erlang": (
        "Erlang",
        "Several random stages in a row. More stages make it steadier.",
        {"k": {"label": "Stages", "value": 3}, "mean": _MEAN},
    ),
    "gamma": (
        "Gamma",
        "Steadier than exponential with a shape above 1, and more erratic below.",
        {"shape": {"label": "Shape", "value": 2}, "mean": _MEAN},
    ),
    "normal": ("Normal", "A bell curve, for times that vary little.", {"mean": _MEAN, "sd": _SD}),
}


@cache
def declarations() -> dict[str, Any]:
    schema = Network.model_json_schema()
    groups = schema["$defs"] | {"Network": schema}
    shapes = [
        {
            "name": name,
            "label": label,
            "help": about,
            "arguments": [{"name": k, **v} for k, v in arguments.items()],
        }
        for name, (label, about, arguments) in SHAPES.items()
    ]
    return {
        "forms": {name: _form(name, group) for name, group in groups.items()},
        "shapes": shapes,
        "kinds": KINDS,
    }


def _form(name: str, group: dict[str, Any]) -> dict[str, Any]:
    first, properties = FIRST.get(name, []), group["properties"]
    order = [
        key
        for key in dict.fromkeys([*first, *NEXT, *properties])
        if key in properties.keys() - HIDDEN
    ]
    fields = [_field(key, properties[key]) | {"first": key in first} for key in order]
    return {"fields": fields}


def _field(key: str, schema: dict[str, Any]) -> dict[str, Any]:
    field: dict[str, Any] = {
        "key": key,
        "label": LABELS.get(key, key.replace("_", " ").capitalize()),
        "help": HELP.get(key, schema.get("description", "")),
        "example": EXAMPLES.get(key),
        "default": "" if schema.get("default") is None else str(schema["default"]),
        "suggestions": SUGGESTIONS.get(key, []),
    }
    ways = schema.get("anyOf", [schema])
    names = next(
        (kind for kind, keys in NAMING_KEYS.items() if key in keys and key != "initial"), None
    )
    for way in ways:
        entry = way.get("additionalProperties")
        if "enum" in way:
            return field | {"kind": "choice", "choices": way["enum"]}
        if form := _form_name(way):
            return field | {"kind": "group", "form": form}
        if entry and (_form_name(entry) or key in ("parameters", "pools")):
            takes_text = any(way.get("type") == "string" for way in ways)
            names = (
                None if key in KINDS else names
            )  # the section that declares them takes any new name
            return field | {
                "kind": "named",
                "form": _form_name(entry),
                "names": names,
                "takes_text": takes_text,
            }
    if names:
        weighted = any(way.get("type") == "object" for way in ways)
        about = re.sub(r": [^:]*\{.*", ".", field["help"])  # its lists stand in for the syntax
        return field | {"help": about, "kind": "names", "names": names, "weighted": weighted}
    return field | {"kind": "time" if key in RANDOM_TIMES else "text"}


def _form_name(schema: dict[str, Any]) -> str | None:
    return next(
        (way["$ref"].rpartition("/")[2] for way in schema.get("anyOf", [schema]) if "$ref" in way),
        None,
    )
