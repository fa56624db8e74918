"""The JSON Schema of model files, made from the model's classes.

pydantic describes the values that Python takes. A file is looser: Sojourn reads each scalar as
text, and a key with no value as left out. An editor's YAML parser sees numbers and nulls there, and
must not flag them.
"""

from __future__ import annotations

import json
from typing import Any

from sojourn.model.expressions.functions import FUNCTIONS
from sojourn.model.expressions.signatures import Function
from sojourn.model.network import FORMAT, Network

Schema = dict[str, Any]

DIALECT = "http://json-schema.org/draft-07/schema#"  # the newest that editors all support
# pydantic leaves a bound under its own name when it follows a validator.
_BOUNDS = {"ge": "minimum", "le": "maximum", "lt": "exclusiveMaximum"}
_KEPT = "enum", "minimum", "maximum", "exclusiveMaximum", "minItems", "maxItems", "required"
_QUOTED_NUMBER = {
    "pattern": r"^\s*[-+]?[\d._]+([eE][-+]?\d+)?\s*$",
    "patternErrorMessage": "It must be a number.",
}


def schema_text() -> str:
    """What `model.schema.json` holds."""
    return json.dumps(model_schema(), indent=1) + "\n"


def model_schema() -> Schema:
    """As plain data, with a snippet for each distribution for editors to offer."""
    declared = Network.model_json_schema()
    model = _Loosener(declared["$defs"]).value(declared)
    model["properties"]["format"]["maximum"] = FORMAT
    snippets = [snippet for function in FUNCTIONS.values() for snippet in _snippets(function)]
    heading = {"$schema": DIALECT, "title": "Sojourn model", "description": "A network of queues."}
    return heading | model | {"definitions": {"distribution": {"defaultSnippets": snippets}}}


class _Loosener:
    def __init__(self, groups: dict[str, Schema]) -> None:
        self.groups = groups

    def value(self, declared: Schema, *also: str) -> Schema:
        """The ways to write a value differ in type, so they merge.

        Editors explain a failed `anyOf` poorly.
        """
        ways = [self._way(way) for way in _ways(declared)]
        types = [*(kind for way in ways for kind in way.pop("type")), *also]
        merged = {keyword: content for way in ways for keyword, content in way.items()}
        if "string" not in types and not {"number", "integer"}.isdisjoint(types):
            types, merged = [*types, "string"], merged | _QUOTED_NUMBER
        if "enum" in merged and "null" in types:
            merged["enum"] = [*merged["enum"], None]
        # An editor fills a new key in by its first type, and for a number that would be a 0 that
        # nobody chose.
        return {"type": sorted(dict.fromkeys(types), key=lambda kind: kind != "string")} | merged

    def _way(self, declared: Schema) -> Schema:
        if "$ref" in declared:
            declared = self.groups[declared["$ref"].rpartition("/")[2]]
        declared = {_BOUNDS.get(keyword, keyword): content for keyword, content in declared.items()}
        way: Schema = {"type": [declared["type"]]} | {
            word: declared[word] for word in _KEPT if word in declared
        }
        if declared["type"] == "string" and "enum" not in declared:
            way["type"].append("number")  # a name may look like one
        if items := declared.get("items") or declared.get("prefixItems", [None])[0]:
            way["items"] = self.value(items)
        if "properties" in declared:
            keys, required = declared["properties"], declared.get("required", ())
            way["properties"] = {key: self._key(keys[key], key in required) for key in keys}
            way["additionalProperties"] = False
        elif isinstance(entry := declared.get("additionalProperties"), dict):
            is_group = "$ref" in entry or entry.get("type") == "object"
            way["additionalProperties"] = self.value(entry, *["null"] * is_group)
        return way

    def _key(self, declared: Schema, is_required: bool) -> Schema:
        schema = {"description": declared["description"]} | self.value(
            declared, *["null"] * (not is_required)
        )
        # In words, because an editor writes out every key that has a `default`.
        if declared.get("default") is not None and "Default:" not in schema["description"]:
            schema["description"] += f" Default: {declared['default']}."
        if declared.get("suggestions"):
            schema["examples"] = declared["suggestions"]
        if declared.get("is_rule"):
            schema |= _rule(declared["suggestions"])
        if declared.get("is_random_time"):
            schema["allOf"] = [{"$ref": "#/definitions/distribution"}]
        return schema


def _ways(declared: Schema) -> list[Schema]:
    if "anyOf" not in declared:
        return [declared]
    return [way for each in declared["anyOf"] for way in _ways(each)]


def _rule(rules: list[str]) -> Schema:
    """Not an enum, because some rules take arguments."""
    return {
        "type": ["string", "null"],
        "pattern": rf"^\s*({'|'.join(rules)})\s*(\([\s\S]*\)\s*)?$",
        "patternErrorMessage": f"Choose from {', '.join(rules)}.",
    }


def _snippets(function: Function) -> list[Schema]:
    """A call to fill in, if the function gives a distribution.

    One that requires no argument takes any one.
    """
    if function.build.__annotations__["return"] not in ("Distribution", "Time"):
        return []
    name = function.build.__name__
    snippets = []
    for arguments in (
        [function.required] if function.required else [(each,) for each in function.kinds]
    ):
        label = ", ".join(f"{argument}=" for argument in arguments)
        blanks = ", ".join(f"{argument}=${place}" for place, argument in enumerate(arguments, 1))
        snippets.append({"label": f"{name}({label})", "body": f"{name}({blanks})"})
    return snippets
