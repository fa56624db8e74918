"""JMT's distributions as expressions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from typing import cast

from sojourn import limits
from sojourn.errors import InputError
from sojourn.formats.jmt.draft import tidy
from sojourn.formats.jmt.xml_elements import Parameter, inexpressible
from sojourn.model.distributions.base import Distribution
from sojourn.model.expressions.context import Context
from sojourn.model.expressions.functions import shares
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import parse
from sojourn.model.planning.graphs import cycles

Time = float | str  # a constant, or an expression

_ROUNDING = 1e-9
_MOST_PHASES = 100


def exponential(rate: float) -> Time:
    """JMT stores the rate, but its user may have typed the mean.

    The shorter of the two is the one they know.
    """
    if rate == math.inf:
        return 0
    return min(f"exponential(rate={tidy(rate)})", f"exponential(mean={tidy(1 / rate)})", key=len)


def rate_of(time: Time | None) -> float:
    """The rate of an exponential time, and 0 for any other."""
    if not (found := re.fullmatch(r"exponential\((rate|mean)=([^()]+)\)", str(time))):
        return 0.0
    return float(found[2]) if found[1] == "rate" else 1 / float(found[2])


def mean_of(time: Time) -> float:
    """As JMT reckons it, which for a normal time is before the negative values are redrawn."""
    value = Scope(Context()).evaluate(re.sub(r"^truncate", "", str(time)), ())
    return value.mean() if isinstance(value, Distribution) else cast(float, value)


def _erlang(rate: float, phases: float) -> Time:
    return 0 if rate == math.inf else f"erlang(k={tidy(phases)}, mean={tidy(phases / rate)})"


def _hyperexponential(p: float, first: float, second: float) -> str:
    chances = f"[{tidy(p)}, {tidy(1 - p)}]"
    if math.inf in (first, second):
        return f"mixture([{exponential(first)}, {exponential(second)}], {chances})"
    means = f"[{tidy(1 / first)}, {tidy(1 / second)}]"
    return f"hyperexponential(means={means}, probabilities={chances})"


def _coxian(first: float, second: float, leaving: float) -> str:
    return f"{exponential(first)} + sometimes({tidy(1 - leaving)}, {exponential(second)})"


def _normal(mean: float, sd: float) -> str:
    normal = f"normal(mean={tidy(mean)}, sd={tidy(sd)})"
    # Both redraw negative values, but Sojourn wants that said where they are common.
    return normal if mean >= 3 * sd else f"truncate({normal})"


def _lognormal(mu: float, sigma: float) -> str:
    mean = math.exp(mu + sigma**2 / 2)
    return f"lognormal(mean={tidy(mean)}, sd={tidy(mean * math.sqrt(math.expm1(sigma**2)))})"


# Each parameter's name in JMT, in the order in which JMT's engine takes them.
_STANDARD: dict[str, tuple[str, Callable[..., Time]]] = {
    "Exponential": ("lambda", exponential),
    "Deterministic": ("t", tidy),
    "Uniform": ("min max", lambda low, high: f"uniform(low={tidy(low)}, high={tidy(high)})"),
    "Erlang": ("alpha r", _erlang),
    "HyperExp": ("p lambda1 lambda2", _hyperexponential),
    "Coxian": ("lambda0 lambda1 phi0", _coxian),
    "Normal": ("mean standardDeviation", _normal),
    "Lognormal": ("mu sigma", _lognormal),
    "Gamma": (
        "alpha beta",
        lambda shape, scale: f"gamma(shape={tidy(shape)}, mean={tidy(shape * scale)})",
    ),
    "Weibull": (
        "alpha r",
        lambda scale, shape: f"weibull(shape={tidy(shape)}, scale={tidy(scale)})",
    ),
    "Pareto": (
        "alpha k",
        lambda shape, minimum: f"pareto(shape={tidy(shape)}, minimum={tidy(minimum)})",
    ),
}


def _balanced(mean: str, p: float, first: float, second: float) -> str:
    """JMT keeps only the variation, and gives each of the two phases half of the new mean."""
    square = 2 * (p / first**2 + (1 - p) / second**2) / (p / first + (1 - p) / second) ** 2 - 1
    p = (1 - math.sqrt(max(square - 1, 0) / (square + 1))) / 2
    return f"({mean}) * {_hyperexponential(p, 2 * p, 2 * (1 - p))}"


def _scaled_uniform(mean: str, low: float, high: float) -> str:
    middle = (low + high) / 2
    return f"({mean}) * uniform(low={tidy(low / middle)}, high={tidy(high / middle)})"


# What each becomes when a load-dependent range sets its mean. The rest miss that mean in JMT.
_WITH_MEAN: dict[str, Callable[..., str]] = {
    "Exponential": lambda mean, _: f"exponential(mean={mean})",
    "Deterministic": lambda mean, _: mean,
    "Uniform": _scaled_uniform,
    "Erlang": lambda mean, _, phases: f"erlang(k={tidy(phases)}, mean={mean})",
    "HyperExp": _balanced,
    "Normal": lambda mean, _, sd: f"truncate(normal(mean={mean}, sd={tidy(sd)}))",
    "Gamma": lambda mean, shape, _: f"gamma(shape={tidy(shape)}, mean={mean})",
    "Pareto": lambda mean, shape, _: (
        f"({mean}) * pareto(shape={tidy(shape)}, minimum={tidy(1 - 1 / shape)})"
    ),
}
_REFUSED = {
    **{
        family: f"correlated times ({family}) anywhere but between a source's arrivals"
        for family in ("MAP", "MMPP2", "Burst")
    },
    "Replayer": "the Replayer, which reads another file round and round",
}


def time_of(strategy: Parameter) -> Time | None:
    """A service strategy's time. None marks a class that should never come."""
    if strategy.is_null or strategy.kind == "DisabledServiceTimeStrategy":
        return None
    if strategy.kind == "ZeroServiceTimeStrategy":
        strategy.parts(0)
        return 0
    if strategy.kind == "LoadDependentStrategy":
        raise inexpressible("a load-dependent time that is not a service time", strategy.line)
    if strategy.kind != "ServiceTimeStrategy":
        raise inexpressible(f"the service strategy {strategy.kind}", strategy.line)
    return distribution(strategy)


def distribution(holder: Parameter) -> Time:
    """The time in a parameter that holds a distribution and its settings."""
    law, settings = holder.parts(2)
    return time_from(law, settings)


def family_of(law: Parameter, settings: Parameter) -> str:
    """The distribution's name, which its settings must agree with."""
    family = law.kind.removesuffix("Distr")
    if settings.kind not in (f"{family}Par", f"{family}DistrPar"):
        raise settings.element.unrecognised(f"{settings.kind} as the parameters of {law.kind}")
    return family


def time_from(law: Parameter, settings: Parameter, mean: str | None = None) -> Time:
    """The time that these two describe. `mean` is an expression that replaces its own."""
    family = family_of(law, settings)
    if family not in (*_STANDARD, "PhaseType"):
        feature = _REFUSED.get(family, f"the distribution {law.kind}")
        raise inexpressible(feature, law.line, "Choose another distribution in JMT.")
    law.parts(0)
    if mean and family not in _WITH_MEAN:
        feature = f"a load-dependent mean for {family}, which JMT's engine doesn't keep to"
        raise inexpressible(feature, law.line, "Choose another distribution in JMT.")
    if family == "PhaseType":
        return _phase_type(settings)
    names, write = _STANDARD[family]
    values = values_of(settings, family, names)
    try:
        return _with_mean(family, mean, values) if mean else write(*values)
    except ArithmeticError:
        raise settings.element.refusal(
            f"these parameters give {family} an endless mean. Correct them."
        ) from None


def _with_mean(family: str, mean: str, values: list[float]) -> str:
    return str(parse(_WITH_MEAN[family](mean, *values)))  # without the brackets that it can spare


def values_of(settings: Parameter, family: str, names: str) -> list[float]:
    """The numbers that a distribution takes, whose names are listed in JMT's order."""
    given = settings.parts(len(names.split()))
    for part, name in zip(given, names.split(), strict=True):
        # JMT's editor goes by name and its engine by position, so in any other order the file means
        # two things.
        if part.name != name and part.name in names.split():
            raise part.element.refusal(
                f"{family} takes {', '.join(names.split())}, in that order. Reorder them."
            )
    return [_value(part, family) for part in given]


def _value(part: Parameter, family: str) -> float:
    is_rate = part.name.startswith("lambda") or (family, part.name) == ("Erlang", "alpha")
    if is_rate and part.value == "Infinity":
        return math.inf  # what JMT's editor saves for a mean of 0
    return part.number(-math.inf if part.name in ("mu", "mean") else 0.0)


def _phase_type(settings: Parameter) -> str:
    """With no way back to an earlier phase, it is a mixture of sums of exponential times."""
    vector, matrix = settings.parts(2)
    start = [entry.number() for entry in vector.parts(1)[0].parts()]
    rates = [
        [entry.number(-math.inf) for entry in row.parts(len(start))]
        for row in matrix.parts(len(start))
    ]
    onward = {
        i: {j: rate for j, rate in enumerate(row) if j != i and rate} for i, row in enumerate(rates)
    }
    for i, row in enumerate(rates):
        if row[i] >= 0 or min(onward[i].values(), default=0) < 0 or sum(row) > -row[i] * _ROUNDING:
            raise matrix.element.refusal(
                f"row {i + 1} of the phase-type matrix is not a row of rates. Correct it."
            )
    if any(len(group) > 1 for group in cycles(onward)):
        raise inexpressible(
            "a phase-type distribution that returns to an earlier phase", settings.line
        )
    too_large = inexpressible(
        "a phase-type distribution with this many paths through its phases", settings.line
    )
    if len(start) > _MOST_PHASES:
        raise too_large

    @cache
    def starting_in(phase: int) -> str:
        rate = -rates[phase][phase]
        chances = {
            following: each / rate for following, each in onward[phase].items() if each / rate
        }
        return f"{exponential(rate)} + {one_of(chances)}" if chances else str(exponential(rate))

    def one_of(chances: dict[int, float]) -> str:
        total = sum(chances.values())
        times = [starting_in(phase) for phase in chances]
        if sum(map(len, times)) > limits.EXPRESSION_CHARACTERS // 100:
            raise too_large
        weights = [tidy(chance / total) for chance in chances.values()]
        time = times[0] if len(times) == 1 else f"mixture([{', '.join(times)}], {weights})"
        return time if total > 1 - _ROUNDING else f"sometimes({tidy(total)}, {time})"

    return one_of(
        {phase: chance for phase, chance in enumerate(summing_to_one(start, vector)) if chance}
    )


def summing_to_one(chances: list[float], holder: Parameter) -> list[float]:
    """The chances without their rounding error. A wrong sum is refused at `holder`."""
    try:
        return shares(chances, cure=" Correct them in JMT.")
    except InputError as error:
        raise holder.element.refusal(error.cause) from None
