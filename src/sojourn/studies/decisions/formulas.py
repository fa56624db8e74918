"""Objectives and requirements: expressions of a model's parameters and metrics."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Literal

from sojourn.errors import InputError, listing, plain, shorten, suggest
from sojourn.io.units import unit_named
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import expression, parse
from sojourn.model.expressions.tokens import ORDERINGS, Dialect, Token, split_address, tokens
from sojourn.model.expressions.tree import (
    Call,
    Comparisons,
    Conditional,
    Duration,
    Expression,
    Name,
    Negation,
    Number,
    Operation,
    Reference,
)
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan
from sojourn.render.phrases import phrase
from sojourn.runner.experiment import Experiment
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import NamedUnit
from sojourn.statistics.measuring.layout import Column, has_percentiles
from sojourn.statistics.measuring.metrics import METRICS

Verdict = Literal["meets", "fails", "close"]

ROUNDING = 1e-9
SCALE_OF_CERTAINTY = 0.01  # for a share that must be 0 or 100%
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NESTING: dict[str | None, int] = {"(": 1, "[": 1, ")": -1, "]": -1}
_MEASURES = {
    "time": Measure.LENGTH,
    "rate": Measure.RATE,
    "share": Measure.CHANCE,
    "count": Measure.COUNT,
}
_GRAMMAR = (
    "It can hold numbers, parameters, metrics such as Desk.wait, arithmetic, comparisons, "
    "a if c else b, and functions such as min, max, abs and sqrt."
)


@dataclass(frozen=True)
class Formula:
    """An objective, or one side of a requirement. Each of its names is known to the model."""

    text: str
    tree: Expression  # its metrics, pools and varied keys are references, and the rest are names
    metrics: Mapping[str, Column]  # by address
    paths: tuple[str, ...]  # the varied keys and the pools that it uses
    measure: Measure | None = None  # what the units written in it must come to

    @property
    def column(self) -> Column | None:
        """The metric, if the formula is nothing else."""
        return self.metrics.get(str(self.tree)) if _is_metric(self.tree) else None

    @property
    def jumps(self) -> bool:
        """Whether it rounds or tests a metric, so that its slope says little of its error."""
        return any(
            any(map(_is_metric, part.walk())) for node in self.tree.walk() for part in _tested(node)
        )

    def value(
        self, plan: Plan, setting: Mapping[str, Any], metrics: Mapping[str, float] | None = None
    ) -> float:
        """What it comes to in this setting. `metrics` has a number for each key of `self.metrics`.

        It raises UndefinedValueError where other numbers might have given a value.
        """
        units = {name: plan.network.pool_units(name) for name in plan.network.pools}
        written, figures = {**units, **setting}, metrics or {}

        def filled(node: Expression) -> Expression:
            if not isinstance(node, Reference):
                return node.rebuilt(filled)
            if _is_metric(node):
                return Number(float(figures[str(node)]))
            return expression(written[node.subject])

        reader = Reader(Scope(plan.context), (), self.measure)
        try:
            return reader.fixed(filled(self.tree), least=-math.inf)
        except InputError as error:
            cause = f"'{shorten(self.text)}' can't be worked out: {error.cause}"
            raise type(error)(cause) from None


def _tested(node: Expression) -> tuple[Expression, ...]:
    """The parts at which this one can jump."""
    match node:
        case Conditional():
            return (node.condition,)
        case Operation(operator="+" | "-" | "*" | "/" | "**"):
            return ()
        case Operation() | Comparisons() | Negation() | Call(function="floor" | "ceil"):
            return node.children
    return ()


def _is_metric(node: Expression) -> bool:
    return isinstance(node, Reference) and node.member is not None


@dataclass(frozen=True)
class Requirement:
    """A comparison that a setting must meet, turned so that all its metrics are on the left."""

    text: str
    figure: Formula
    sign: str
    limit: Formula  # it holds no metric

    @property
    def unit(self) -> str:
        """The kind of quantity that the figure is, if it is one metric."""
        return self.figure.column.address.unit if self.figure.column else ""

    @property
    def direction(self) -> int:
        """1 if more is better, and otherwise -1."""
        return 1 if self.sign[0] == ">" else -1

    def target(self, plan: Plan, setting: Mapping[str, Any]) -> float:
        """The limit's value, which may depend on the setting."""
        target = self.limit.value(plan, setting)
        if self.unit == "share" and self.figure.column and not 0 <= target <= 1:
            cure = f" Did you mean {plain(target)}%?" if 1 < target <= 100 else ""
            said = phrase(self.figure.column.address, plan.network.words)
            raise InputError(f"{said} is a share, from 0 to 100%.").typing(
                f"In '{shorten(self.text)}', 100% is 1.{cure}"
            )
        return target

    def scale(self, target: float) -> float:
        """The size that a miss is measured against: a point matters more at 99% than at 80%."""
        units = {column.address.unit for column in self.figure.metrics.values()}
        if units == {"share"} and 0 <= target <= 1:
            return min(target, 1 - target) or SCALE_OF_CERTAINTY
        return abs(target) or 1.0

    def is_absolute(self, target: float) -> bool:
        """Whether it asks that something never happen, which no random run can show."""
        end = 0 if self.direction == -1 else 1 if self.unit == "share" else None
        column = self.figure.column
        if column is None or (column.measure and self.unit not in ("share", "count")):
            return False  # a measure may well go below 0
        return self.sign.endswith("=") and target == end

    @property
    def room_to_miss(self) -> str:
        """What to do about an absolute target."""
        if self.unit != "share":
            return "Allow a little more than 0."
        nearly = ">=99%" if self.direction == 1 else "<=1%"
        return f"Allow a few, as in '{self.figure.text}{nearly}'."

    def holds(self, value: float, target: float) -> bool:
        """Whether a figure meets the target. One that differs only by rounding equals it."""
        is_equal = math.isclose(value, target, rel_tol=ROUNDING, abs_tol=ROUNDING**2)
        return self.sign.endswith("=") if is_equal else self.direction * (value - target) > 0

    def verdict(self, estimate: Estimate, target: float) -> Verdict:
        """By where the whole interval lies."""
        if estimate.low is None or estimate.high is None:
            return "close"
        ends = self.holds(estimate.low, target), self.holds(estimate.high, target)
        return "meets" if all(ends) else "close" if any(ends) else "fails"


class FormulaReader:
    """The names that formulas may use with one model.

    A bare metric, such as `wait`, is that of `subject`, or else of the model's only station.
    """

    def __init__(
        self, experiment: Experiment, varied: Collection[str] = (), subject: str | None = None
    ) -> None:
        plan = experiment.plan
        self._parameters = plan.network.parameters
        self._columns = {column.address: column for column in experiment.layout.all_columns(plan)}
        self._measures = experiment.layout.measures
        self._subjects = {each.name: each for each in experiment.layout.subjects}
        self._stations = [subject] if subject else list(plan.network.stations)
        paths = (path for path in (*varied, *plan.network.pools) if path not in self._parameters)
        self._dialect = Dialect(
            _GRAMMAR, has_addresses=True, subjects=tuple(self._subjects), paths=tuple(paths)
        )

    def formula(self, text: str) -> Formula:
        """An objective, such as `25 * agents + 60 * Desk.queue`."""
        tree = parse(_require_text(text), self._dialect)
        return self._formula(tree, list(tokens(text.strip(), self._dialect)))

    def requirement(self, text: str) -> Requirement:
        """One comparison, such as `Desk.wait <= 20s`. Either side may hold metrics."""
        left, sign, right = self._sides(_require_text(text))
        if right.metrics and left.metrics:
            tree = Operation("-", left.tree, right.tree)
            both = {**left.metrics, **right.metrics}, (*left.paths, *right.paths)
            left, right = Formula(f"{left.text} - ({right.text})", tree, *both), self.formula("0")
        elif right.metrics:
            left, sign, right = right, _MIRRORED[sign], left
        requirement = Requirement(" ".join(text.split()), left, sign, right)
        unit = requirement.unit
        if isinstance(unit, NamedUnit) and not unit.name:
            unit = ""  # a measure that names no unit may well be a time
        if isinstance(right.tree, Duration) and unit not in ("time", ""):
            raise InputError(
                f"in '{shorten(text)}', {right.text} is a time, but {left.text} is not."
            )
        return replace(requirement, limit=replace(right, measure=_MEASURES.get(unit)))

    def _sides(self, text: str) -> tuple[Formula, str, Formula]:
        typed = list(tokens(text.strip(), self._dialect))
        depths = accumulate(_NESTING.get(token.symbol, 0) for token in typed)
        signs = [
            place
            for place, (token, depth) in enumerate(zip(typed, depths, strict=True))
            if token.symbol in ORDERINGS and depth == 0
        ]
        if len(signs) == 1 and 0 < signs[0] < len(typed) - 2:
            tree, left, right = parse(text, self._dialect), typed[: signs[0]], typed[signs[0] + 1 :]
            if isinstance(tree, Operation) and tree.operator in ORDERINGS:
                return (
                    self._formula(tree.left, left),
                    tree.operator,
                    self._formula(tree.right, right),
                )
        raise InputError(
            f"'{shorten(text)}' must be one comparison with >= or <=, such as "
            "'Desk.service_level >= 80%'. In a shell, put it in quotes."
        )

    def _formula(self, tree: Expression, typed: Sequence[Token]) -> Formula:
        for station, slash, server in zip(typed, typed[1:], typed[2:], strict=False):
            # A mistyped Desk/Ann.wait reads as a division.
            is_server = station.kind == "name" and slash.text == "/" and server.kind == "address"
            if is_server and station.text in self._subjects.keys() - self._parameters:
                self._column(Reference(*split_address(f"{station.text}/{server.text}")))
        tree = self._resolved(tree)
        references = [node for node in tree.walk() if isinstance(node, Reference)]
        metrics = {str(node): self._column(node) for node in references if _is_metric(node)}
        paths = tuple(node.subject for node in references if not _is_metric(node))
        for name in (node.name for node in tree.walk() if isinstance(node, Name)):
            if name not in self._parameters and not unit_named(name):
                cure = suggest(name, [*self._parameters, *self._dialect.paths, *METRICS])
                raise InputError(f"'{shorten(name)}' is not a parameter or a metric. {cure}")
        return Formula(self._as_typed(typed), tree, metrics, paths)

    def _as_typed(self, typed: Sequence[Token]) -> str:
        """The user's own words and spacing, but with each bare metric given its subject."""
        text, end = "", 0
        for token in typed:
            subject = self._subject_of(token.text) if token.kind == "name" else None
            text += " " * (token.start > end) + (f"{subject}." if subject else "") + token.text
            end = token.start + len(token.text)
        return " ".join(text.split())

    def _resolved(self, node: Expression) -> Expression:
        """With each metric, even one that is bare or in node("..."), as its plain address."""
        if isinstance(node, Name) and (subject := self._subject_of(node.name)):
            return Reference(subject, node.name)
        if isinstance(node, Reference):
            return Reference(node.whole_subject, node.member)
        return node.rebuilt(self._resolved)

    def _subject_of(self, name: str) -> str | None:
        """Whose metric a bare name is, if it is one."""
        if name in self._parameters or (address := Address.parse(name, self._measures)) is None:
            return None
        if address.measure is not None:
            return SYSTEM
        if len(self._stations) != 1:
            choices = listing([f"{each}.{name}" for each in self._stations or ["system"]], "or")
            raise InputError(f"say whose {name} is meant, such as {choices}.")
        return self._stations[0]

    def _column(self, reference: Reference) -> Column:
        """A formula may ask for any percentile, and not only those that the run shows."""
        text = str(reference)
        address = Address.parse(text, self._measures)
        if address is not None and address in self._columns:
            return self._columns[address]
        if address is not None and address.subject in self._subjects:
            mean = self._columns.get(Address(address.subject, address.metric))
            if mean and has_percentiles(mean) and 1 <= (address.percentile or 0) < 100:
                return replace(mean, metric=str(reference.member))
            if (needs := address.definition.needs) in ("target_wait", "target_response"):
                raise InputError(
                    f"there is no metric '{address}', because {address.subject} has no {needs}. "
                    "Give it one."
                )
        cure = suggest(text, [*self._columns, *self._dialect.paths])
        raise InputError(f"there is no metric '{shorten(text)}'. {cure}")


def _require_text(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(
            f"it is {shorten(repr(text))}, but it must be an expression written as text."
        )
    return text
