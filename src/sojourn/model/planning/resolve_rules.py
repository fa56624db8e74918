"""Turns variables, controls and measures as written into their plans."""

from __future__ import annotations

import keyword
from typing import get_args

from sojourn import limits
from sojourn.errors import InputError, KeyPath
from sojourn.io.units import unit_named
from sojourn.model.expressions.live.terms import Folded
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Name
from sojourn.model.keys import EXIT
from sojourn.model.network import Network
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.key_values import filled_in, read_keys, values_of
from sojourn.model.planning.rule_plans import ControlPlan, MeasureKind, MeasurePlan
from sojourn.model.rule_keys import Control, CustomMeasure
from sojourn.model.traits import combined
from sojourn.vocabulary import Sentence

_RESERVED = ("inf", "once", "now", "job", "here", "there", "server", "previous", "system")


def check_rule_names(network: Network) -> None:
    """Refuses a name for a variable or a measure that no expression could refer to."""
    for section, what in (("variables", "variable"), ("measures", "measure")):
        for name in getattr(network, section):
            path: KeyPath = section, name
            if not name.isidentifier() or name.startswith("_"):
                cause = "must start with a letter, and hold only letters, digits and _"
                raise InputError(f"a {what}'s name {cause}. Choose another.", path)
            if what == "variable":
                _require_free_variable(network, name, path)


def _require_free_variable(network: Network, name: str, path: KeyPath) -> None:
    if name in network.parameters:
        raise InputError("a parameter has this name too. Rename one of them.", path)
    is_unit = len(name) > 1 and unit_named(name)
    if name in _RESERVED or keyword.iskeyword(name) or is_unit or expression(name) != Name(name):
        raise InputError(f"the name '{name}' is reserved. Choose another.", path)


def variable(written: object, read: Reader) -> float:
    """Its value at time 0."""
    return read.fixed(written, least=-limits.LARGEST_NUMBER)


def control(written: Control, read: Reader) -> ControlPlan:
    """Refuses one that doesn't say when it fires, or that sets nothing."""
    if (written.every is None) == (written.when is None):
        cause = (
            "it doesn't say when it fires" if written.when is None else "it has both every and when"
        )
        raise read.refusal(f"{cause}. Give one of every or when.")
    if not written.assign:
        raise read.refusal("it is empty. Set a variable, as in {pods: 3}.", "assign")
    given = read_keys(written, read)
    traits = combined(each.traits for each in given.values())
    plan: ControlPlan = filled_in(
        ControlPlan, values_of(given), path=read.path, given=given, traits=traits
    )
    if plan.every and isinstance(plan.every.term, Folded) and plan.every.term.value == 0:
        raise read.refusal("it is 0, so the clock could never advance. Give it more.", "every")
    return plan


def measure(name: str, written: CustomMeasure, read: Reader) -> MeasurePlan:
    """Whether its name clashes with a metric is for the statistics to say."""
    kinds = [kind for kind in get_args(MeasureKind) if getattr(written, kind) is not None]
    if len(kinds) != 1:
        cause = f"it has both {kinds[0]} and {kinds[1]}" if kinds else "it measures nothing"
        raise read.refusal(f"{cause}. Give one of per_job, over_time or per_run.", *kinds[1:2])
    kind, at = kinds[0], written.at
    if kind == "per_job" and at is None:
        raise read.refusal(
            Sentence("it doesn't say where jobs are measured. Add at: exit, or at: a node.")
        )
    if kind != "per_job" and at is not None:
        raise read.refusal(f"at is only for per_job, and this is {kind}. Remove it.", "at")
    if at is not None and at not in read.names.stations:
        read.known(at, [*read.names.nodes, EXIT], "node", "at")
        read = read.without(read.names.lacking_at(at))
    given = read_keys(written, read)
    rule, condition = given[kind].value, None
    if written.condition is not None:
        condition = read.live(written.condition, "if", allowed=rule.allowed)
        given["if"] = given[kind]._replace(path=condition.path, value=condition)
    others = {"kind": kind, "rule": rule, "condition": condition, "given": given}
    plan: MeasurePlan = filled_in(
        MeasurePlan, values_of(given), name=name, path=read.path, **others
    )
    return plan
