"""The forms, made from the model's own fields. A key that is added there appears here."""

from __future__ import annotations

from functools import cache
from typing import Any

from pydantic import BaseModel

from sojourn.model.declarations import Key, ValueKind, declared, groups_within
from sojourn.model.disciplines import DISCIPLINES
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.key_groups import Branch
from sojourn.model.kinds import rule_kinds, value_kinds
from sojourn.model.network import Network
from sojourn.model.planning import rules
from sojourn.model.pools import PoolKeys
from sojourn.model.rule_keys import CustomMeasure
from sojourn.studio.forms import layout
from sojourn.studio.forms.names import functions
from sojourn.studio.forms.shapes import SHAPES
from sojourn.studio.forms.terms import COMPARISONS, PERIODS
from sojourn.studio.references import KINDS, NODE_SECTIONS

HIDDEN = {"format", "position", *NODE_SECTIONS}

# Mappings, with what their keys are and any headings of their two columns.
_TABLES: dict[ValueKind, tuple[str, ...]] = {
    value_kinds.CHANCES_BY_COUNT: ("count", "Queue of at least", "Chance"),
    rule_kinds.ASSIGNMENTS: ("target",),
    rule_kinds.CONTROL_ASSIGNMENTS: ("variable",),
}
_CONDITIONS = rule_kinds.GATE, rule_kinds.ROUTING_CONDITION, rule_kinds.STATE
# Sections and mappings whose entries the user names, and what stands for each entry's value.
_ANYTHING = ValueKind(is_drawn=True, reads=~Reads.METRIC)
_ENTRIES = {
    "parameters": ("parameter", _ANYTHING),
    "variables": ("variable", ValueKind()),
    "attributes": ("attribute", None),
}
_NOUNS = {"classes": "class", "pools": "pool", "measures": "measure", "servers": "server or team"}


@cache
def declarations() -> dict[str, Any]:
    """All that the browser needs to draw any group of keys."""
    schema = Network.model_json_schema()
    schemas = schema["$defs"] | {"Network": schema}
    shapes = [
        shape._asdict()
        | {"name": name, "arguments": [{"name": k, **v._asdict()} for k, v in shape[2].items()]}
        for name, shape in SHAPES.items()
    ]
    return {
        "forms": {
            group.__name__: _form(group, schemas[group.__name__]["properties"])
            for group in groups_within(Network)
        },
        "shapes": shapes,
        "kinds": KINDS,
        "functions": list(functions()),
        "comparisons": list(COMPARISONS.items()),
        "periods": list(PERIODS),
        "lacks": {"sources": rules.NOT_AT_AN_END.value, "joins": rules.NOT_AT_AN_ASSEMBLY.value},
    }


def _form(group: type[BaseModel], properties: dict[str, Any]) -> dict[str, Any]:
    own, keys = group.__name__, declared(group)
    first = layout.FIRST.get(own, [])
    topics = {key: t for t, names in layout.TOPICS.get(own, {}).items() for key in names.split()}
    fields = [
        _field(group, name, keys[name].key, properties[name])
        | {
            "first": name in first,
            "topic": topics.get(name, "More"),
            "beside": layout.BESIDE.get((own, name)),
        }
        for name in dict.fromkeys([*first, *topics, *properties])
        if name in properties.keys() - HIDDEN
    ]
    either = layout.ALTERNATIVES.get(own)
    noun, new = layout.NEW.get(own, (None, None))
    return {"fields": fields, "either": either and either._asdict(), "noun": noun, "new": new}


def _field(group: type[BaseModel], name: str, key: Key, schema: dict[str, Any]) -> dict[str, Any]:
    kind, default = key.kind, schema.get("default")
    if group is PoolKeys and name == "units":  # the plan reads it with its pool's name
        kind = value_kinds.LEVEL
    field = {
        "key": name,
        "label": key.label or name.replace("_", " ").capitalize(),
        "help": key.form_help or schema.get("description", ""),
        "example": key.example,
        "default": "" if default is None else str(default).lower(),
        "names": kind.names,
        "form": kind.group and kind.group.__name__,
        "main": kind.main_key,
        "lacks": kind.lacks.value,
        **_amount(kind),
    }
    if group is CustomMeasure and name.startswith(("per_", "over_", "if")):
        return field | {"kind": "condition", "is_figure": name != "if"}
    return field | _control(name, kind, _ways(schema))


def _ways(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [way for own in schema.get("anyOf", ()) for way in _ways(own)] or [schema]


def _amount(kind: ValueKind) -> dict[str, Any]:
    """What a box for one value offers."""
    return {
        "measure": kind.measure and kind.measure.name.lower(),
        "reads": (kind.reads | (Reads.DRAW if kind.is_drawn else Reads.NOTHING)).value,
        "is_drawn": kind.is_drawn or (Reads.DRAW in kind.reads and kind.measure is None),
        "has_shapes": kind.is_drawn and kind.measure is not None,
        "has_timetable": Reads.TIMETABLE in kind.reads,
        "is_level": kind.reads == rules.SETTING_LEVELS,
    }


def _control(name: str, kind: ValueKind, ways: list[dict[str, Any]]) -> dict[str, Any]:
    """Which control asks for a key. Its `kind` is None if there is none for such a value."""
    types = {way.get("type") for way in ways} - {"null"}
    words = [word for way in ways for word in way.get("enum", ())]
    words += ["true", "false"] if types == {"boolean"} else kind.suggestions * kind.is_rule
    if words:
        choices = [_choice(name, word) for word in words]
        return {"kind": "choice", "choices": choices, "unset": layout.UNSET.get(name, "not set")}
    if kind.group is not None:
        return _of_groups(name, kind, types)
    if name in _ENTRIES:
        noun, entry = _ENTRIES[name]
        return {"kind": "values", "noun": noun, **_amount(entry or kind)}
    if name == "scenarios":
        return {"kind": "scenarios", "noun": "scenario"}
    if kind in _TABLES:
        keyed_by, *headings = _TABLES[kind]
        return {"kind": "table", "keyed_by": keyed_by, "headings": headings or None}
    if kind.is_mapping:
        is_alone = bool(types - {"object"})
        return {"kind": "table", "keyed_by": kind.names, "may_stand_alone": is_alone}
    if kind.names:
        return {"kind": "pools" if kind.names == "pool" else _of_names(types)}
    if kind in _CONDITIONS:
        return {"kind": "condition"}
    if "array" in types:
        return {"kind": "readings" if kind.reads else "list"}
    if types == {"string"}:
        return {"kind": "words", "suggestions": list(kind.suggestions)}
    return {"kind": None if "object" in types or not types - {None} else "amount"}


def _of_names(types: set[Any]) -> str:
    return "names" if types - {"string"} else "name"


def _of_groups(name: str, kind: ValueKind, types: set[Any]) -> dict[str, Any]:
    if kind.group is Branch:
        return {"kind": "ways"}
    if kind.may_be_list or types == {"array"}:
        return {"kind": "items"}
    if kind.has_many:
        return {"kind": "named", "noun": _NOUNS.get(name), "takes_amount": "number" in types}
    return {"kind": "group"}


def _choice(key: str, word: str) -> dict[str, Any]:
    arguments: tuple[str, ...] = ()
    if key in ("discipline", "choose", "pick"):
        is_order = key == "discipline" and word in DISCIPLINES
        arguments = DISCIPLINES[word].arguments if is_order else value_kinds.CHOICES.get(word, ())
    label = layout.CHOICES.get(f"{key} {word}") or layout.CHOICES.get(word)
    return {
        "name": word,
        "label": label or word.replace("_", " ").capitalize(),
        "arguments": [{"name": own, "label": layout.ARGUMENTS.get(own, own)} for own in arguments],
    }
