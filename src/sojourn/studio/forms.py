"""The forms, made from the model's own fields. A key that is added there appears here."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from pydantic import BaseModel

from sojourn.model.declarations import Key, declared, groups_within
from sojourn.model.key_groups import Branch
from sojourn.model.network import Network
from sojourn.model.station_groups import Skill
from sojourn.studio.references import KINDS, NODE_SECTIONS

HIDDEN = {"format", "position", *NODE_SECTIONS}

# The layout. These are shown first and always. Other keys are folded away until they are
# given, with those of NEXT at the top.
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
    "Slots": ["count", "every"],
    "CustomMeasure": ["per_job", "at", "over_time", "per_run"],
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

# Each shape's name, what it suits, and its arguments: a label, and a first value in terms of the
# mean so far.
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
    """All that the browser needs to draw any group of keys, and to offer the usual shapes."""
    schema = Network.model_json_schema()
    schemas = schema["$defs"] | {"Network": schema}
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
        "forms": {
            group.__name__: _form(group, schemas[group.__name__]["properties"])
            for group in groups_within(Network)
        },
        "shapes": shapes,
        "kinds": KINDS,
    }


def _form(group: type[BaseModel], properties: dict[str, Any]) -> dict[str, Any]:
    first, keys = FIRST.get(group.__name__, []), declared(group)
    shown = properties.keys() - HIDDEN
    fields = [
        _field(name, keys[name].key, properties[name]) | {"first": name in first}
        for name in dict.fromkeys([*first, *NEXT, *properties])
        if name in shown
    ]
    return {"fields": fields}


def _field(name: str, key: Key, schema: dict[str, Any]) -> dict[str, Any]:
    kind, ways = key.kind, schema.get("anyOf", [schema])
    types = {way.get("type") for way in ways}
    # A list of conditions has no form. It is typed in, in place of the usual choice of names.
    # So are skills, and the long form of a key that has a short one.
    is_typed = kind.group in (None, Branch, Skill) or kind.main_key
    form = kind.group.__name__ if kind.group and not is_typed else None
    field: dict[str, Any] = {
        "key": name,
        "label": key.label or name.replace("_", " ").capitalize(),
        "help": key.form_help or schema.get("description", ""),
        "example": key.example,
        "default": "" if schema.get("default") is None else str(schema["default"]),
        "suggestions": list(kind.suggestions),
    }
    for way in ways:
        if "enum" in way:
            return field | {"kind": "choice", "choices": way["enum"]}
    if form and not kind.has_many:
        return field | {"kind": "group", "form": form}
    if kind.has_many and "object" in types and kind.group not in (Branch, Skill):
        takes_text = "string" in types
        return field | {
            "kind": "named",
            "form": form,
            "names": kind.names,
            "takes_text": takes_text,
        }
    # The box for names takes several, so a key that takes only one is typed in.
    if kind.names and not (form or kind.is_mapping) and types & {"object", "array"}:
        about = re.sub(r": [^:]*\{.*", ".", field["help"])  # its lists stand in for the syntax
        weighted = "object" in types and kind.group is not Skill
        field["takes_conditions"] = kind.group is Branch
        return field | {"help": about, "kind": "names", "names": kind.names, "weighted": weighted}
    return field | {"kind": "time" if kind.is_random_time else "text"}
