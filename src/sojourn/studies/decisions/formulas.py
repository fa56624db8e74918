"""Objectives and requirements: expressions of parameters and metrics, parsed and never run as Python."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from sojourn.errors import InputError, listing, plain, shorten, suggest
from sojourn.io.units import unit_named
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import (
    Duration,
    Expression,
    Name,
    Number,
    Operation,
    expression,
    parse,
)
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan
from sojourn.runner.experiment import Experiment
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column, has_percentiles
from sojourn.statistics.measuring.metrics import METRICS, unit_of

Verdict = Literal["meets", "fails", "close"]

ROUNDING = 1e-9
SCALE_OF_CERTAINTY = 0.01  # for a share that must be 0 or 100%
_STAND_IN = "_ǃ"  # starts the name that takes an address's place while the expression is parsed
_PERCENTILE = re.compile(r"(wait|response)_p([1-9]\d?(?:\.\d+)?)")
_SIGNS = {">=": ">=", "≥": ">=", "=>": ">=", "<=": "<=", "≤": "<=", "=<": "<=", ">": ">", "<": "<"}
_MEASURES = {
    "time": Measure.LENGTH,
    "rate": Measure.RATE,
    "share": Measure.CHANCE,
    "count": Measure.COUNT,
}
_EXAMPLE = "such as 'Desk.service_level >= 80%'. In a shell, put it in quotes."


def percentile_of(column: Column) -> tuple[Column, float] | None:
    """The quantity and the percent, if the metric is a percentile."""
    match = _PERCENTILE.fullmatch(column.metric)
    return (Column(column.subject, match[1]), float(match[2])) if match else None


@dataclass(frozen=True)
class Formula:
    text: str
    tree: Expression
    metrics: Mapping[str, Column]  # by stand-in
    paths: Mapping[str, str]  # the varied paths and pools that it uses, by stand-in
    measure: Measure | None = None  # what the units written in it must come to

    @property
    def column(self) -> Column | None:
        """The metric, if the formula is nothing else."""
        return self.metrics.get(self.tree.name) if isinstance(self.tree, Name) else None

    def value(
        self, plan: Plan, setting: Mapping[str, Any], metrics: Mapping[str, float] | None = None
    ) -> float:
        """`metrics` has a number for each stand-in."""
        known = {**plan.network.pools, **setting}
        names = {name: expression(known[path]) for name, path in self.paths.items()}
        names |= {name: Number(number) for name, number in (metrics or {}).items()}
        scope = Scope(replace(plan.context, parameters={**plan.context.parameters, **names}))
        try:
            return Reader(scope, (), self.measure).fixed(self.tree, least=-math.inf)
        except InputError as error:
            raise InputError(f"'{shorten(self.text)}' can't be worked out: {error.cause}") from None


@dataclass(frozen=True)
class Requirement:
    text: str
    figure: Formula
    sign: str
    limit: Formula  # it holds no metric

    @property
    def unit(self) -> str:
        return unit_of(self.figure.column.metric) if self.figure.column else ""

    @property
    def direction(self) -> int:
        """1 if more is better, and otherwise -1."""
        return 1 if self.sign[0] == ">" else -1

    def target(self, plan: Plan, setting: Mapping[str, Any]) -> float:
        target = self.limit.value(plan, setting)
        if self.unit == "share" and not 0 <= target <= 1:
            cure = f" Did you mean {plain(target)}%?" if 1 < target <= 100 else ""
            raise InputError(
                f"in '{shorten(self.text)}', {self.figure.text} is a share, from 0 to 1.{cure}"
            )
        return target

    def scale(self, target: float) -> float:
        """The size that a miss is measured against: a point matters more at 99% than at 80%."""
        units = {unit_of(column.metric) for column in self.figure.metrics.values()}
        if units == {"share"} and 0 <= target <= 1:
            return min(target, 1 - target) or SCALE_OF_CERTAINTY
        return abs(target) or 1.0

    def is_absolute(self, target: float) -> bool:
        """Whether it asks that something never happen, which no run of a random model can show."""
        end = 0 if self.direction == -1 else 1 if self.unit == "share" else None
        return self.figure.column is not None and self.sign.endswith("=") and target == end

    @property
    def room_to_miss(self) -> str:
        """What to do about an absolute target."""
        if self.unit != "share":
            return "Allow a little more than 0."
        return (
            f"Allow a few, as in '{self.figure.text}{'>=99%' if self.direction == 1 else '<=1%'}'."
        )

    def holds(self, value: float, target: float) -> bool:
        is_equal = math.isclose(value, target, rel_tol=ROUNDING, abs_tol=ROUNDING**2)
        return self.sign.endswith("=") if is_equal else self.direction * (value - target) > 0

    def verdict(self, estimate: Estimate, target: float) -> Verdict:
        """By where the whole interval lies."""
        if estimate.low is None or estimate.high is None:
            return "close"
        ends = self.holds(estimate.low, target), self.holds(estimate.high, target)
        return "meets" if all(ends) else "close" if any(ends) else "fails"


class Vocabulary:
    """The names that formulas may use with one model. A bare metric, such as `wait`, is that of `subject`."""

    def __init__(
        self, experiment: Experiment, varied: Collection[str] = (), subject: str | None = None
    ) -> None:
        self.plan = plan = experiment.plan
        self.columns: dict[str, Column] = {
            column.address: column for column in experiment.layout.all_columns(plan)
        }
        self.subjects = {each.name: each for each in experiment.layout.subjects}
        self.subject = subject
        self.paths = [
            path for path in (*varied, *plan.network.pools) if path not in plan.network.parameters
        ]
        self.metrics: dict[str, Column] = {}
        self.used_paths: dict[str, str] = {}

    def formula(self, text: str) -> Formula:
        return self._formula(self._with_stand_ins(text))

    def requirement(self, text: str) -> Requirement:
        pieces = re.split(f"({'|'.join(_SIGNS)})", self._with_stand_ins(text))
        if len(pieces) != 3 or not pieces[0].strip() or not pieces[2].strip():
            raise InputError(f"'{shorten(text)}' must be one comparison with >= or <=, {_EXAMPLE}")
        left, sign, right = self._formula(pieces[0]), _SIGNS[pieces[1]], self._formula(pieces[2])
        if right.metrics and left.metrics:
            tree = Operation("-", left.tree, right.tree)
            both = {**left.metrics, **right.metrics}, {**left.paths, **right.paths}
            left, right = Formula(f"{left.text} - ({right.text})", tree, *both), self._formula("0")
        elif right.metrics:
            left, sign, right = right, sign.translate(str.maketrans("<>", "><")), left
        requirement = Requirement(" ".join(text.split()), left, sign, right)
        if isinstance(right.tree, Duration) and requirement.unit not in ("time", ""):
            raise InputError(
                f"in '{shorten(text)}', {right.text} is a time, but {left.text} is not."
            )
        return replace(requirement, limit=replace(right, measure=_MEASURES.get(requirement.unit)))

    def _with_stand_ins(self, text: object) -> str:
        """Names may hold dots, spaces and signs, so they are found whole, longest first, before any parsing."""
        if not isinstance(text, str) or not text.strip():
            raise InputError(
                f"it is {shorten(repr(text))}, but it must be an expression written as text."
            )
        choices = [(len(path) + 0.5, f"{re.escape(path)}(?![.\\[])") for path in self.paths]
        choices += [
            (len(name) + 1, rf"{re.escape(name)}\.[^\W\d]\w*(?:(?<=\d)\.\d+)?")
            for name in self.subjects
        ]
        pattern = "|".join(choice for _, choice in sorted(choices, reverse=True))
        text = re.sub(
            rf"(?<![\w.])(?:{pattern})(?!\w)", lambda match: self._stand_in(match[0]), text
        )
        if unknown := re.search(r"[^\W\d][\w #]*(\[[^\]]*\])?\.[^\W\d][\w.]*", text):
            raise self._unknown(unknown[0])
        return re.sub(r"(?<![\w.])[^\W\d][\w.]*", lambda match: self._word(match[0]), text)

    def _word(self, word: str) -> str:
        is_metric = word in METRICS or _PERCENTILE.fullmatch(word)
        if not is_metric or word in self.plan.network.parameters:
            return word
        stations = [self.subject] if self.subject else list(self.plan.network.stations)
        if len(stations) != 1:
            choices = listing([f"{name}.{word}" for name in stations or ["system"]], "or")
            raise InputError(f"say whose {word} is meant, such as {choices}.")
        return self._metric(f"{stations[0]}.{word}")

    def _stand_in(self, address: str) -> str:
        if address not in self.paths:
            return self._metric(address)
        name = f"{_STAND_IN}p{len(self.used_paths)}"
        self.used_paths[name] = address
        return name

    def _metric(self, address: str) -> str:
        column = self.columns.get(address) or self._percentile(address)
        name = next(
            (name for name, own in self.metrics.items() if own == column),
            f"{_STAND_IN}m{len(self.metrics)}",
        )
        self.metrics[name] = column
        return name

    def _percentile(self, address: str) -> Column:
        for name, subject in self.subjects.items():
            column = Column(subject, address.removeprefix(f"{name}."))
            if (
                (found := percentile_of(column))
                and found[0].address in self.columns
                and has_percentiles(found[0])
            ):
                return column
        raise self._unknown(address)

    def _unknown(self, address: str) -> InputError:
        subject, _, name = address.rpartition(".")
        needs = METRICS[name].needs if name in METRICS and subject in self.subjects else None
        if needs in ("target_wait", "target_response"):
            return InputError(
                f"there is no metric '{address}', because {subject} has no {needs}. Give it one."
            )
        return InputError(
            f"there is no metric '{shorten(address)}'. {suggest(address, [*self.columns, *self.paths])}"
        )

    def _formula(self, marked: str) -> Formula:
        def restored(text: str) -> str:
            names = {
                **self.used_paths,
                **{name: column.address for name, column in self.metrics.items()},
            }
            return re.sub(rf"{_STAND_IN}[mp]\d+", lambda match: names.get(match[0], ""), text)

        network = self.plan.network
        try:
            tree = parse(marked)
        except InputError as error:
            cause = restored(error.cause).replace("a model runs no code", "it is never run as code")
            cure = "It can hold numbers, parameters, metrics such as Desk.wait, + - * /, min, max and sqrt."
            raise InputError(re.sub(r"(An expression holds|Inside \{\}).*", cure, cause)) from None
        names = [node.name for node in tree.walk() if isinstance(node, Name)]
        known = [*network.parameters, *self.metrics, *self.used_paths]
        for name in (name for name in names if name not in known and not unit_named(name)):
            cure = suggest(name, [*network.parameters, *self.paths, *METRICS])
            raise InputError(f"'{shorten(restored(name))}' is not a parameter or a metric. {cure}")
        metrics = {name: self.metrics[name] for name in names if name in self.metrics}
        paths = {name: self.used_paths[name] for name in names if name in self.used_paths}
        return Formula(" ".join(restored(marked).split()), tree, metrics, paths)


def as_texts(given: object) -> list[Any]:
    """One requirement, or several."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
