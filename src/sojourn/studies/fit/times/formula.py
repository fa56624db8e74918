"""Service times that the user works out from a log's other columns."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

import numpy as np

from sojourn.errors import InputError, listing, nearest, plain, shorten
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.log import ONLY_STATION, Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.units import milliseconds_in
from sojourn.model.expressions import tree
from sojourn.model.expressions.live.terms import Operator
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.model.expressions.syntax import parse

ROLE = "service"  # under which a log's `columns` hold the formula, as the model spells it
_OF_ONE = "abs", "floor", "ceil", "sqrt", "exp", "log"
_OF_MANY = "min", "max"


def with_service(log: Log, choices: Choices) -> Log:
    """The log with the service times that `choices.service` gives, if it is set."""
    if choices.service is None:
        return log
    option, visits = choices.spell("service"), log.visits
    if len(log.stations) > 1:
        raise InputError(f"{option} needs a log of one station. Edit the model instead.")
    if "service" in log.observed:
        role = "duration" if "duration" in log.columns else "end"
        raise InputError(
            f"the log has service times of its own. To use {option} in their place, give "
            f"{choices.spell(role, NO_COLUMN)}."
        )
    try:
        rule = _as_rule(parse(choices.service), log)
        times = _worked_out(rule, log) + np.zeros(len(visits))
    except InputError as error:
        raise InputError(f"{option} is '{shorten(choices.service)}', but {error.cause}") from None
    is_blank = np.zeros(len(visits), dtype=bool)
    for name in read_by(str(rule)):
        is_blank |= np.isnan(visits.attributes[name])
    is_known = visits.served & ~is_blank
    if (is_wrong := is_known & ~(np.isfinite(times) & (times >= 0))).any():
        row = int(is_wrong.argmax())
        values = [f"{name} is {plain(visits.attributes[name][row])}" for name in read_by(str(rule))]
        raise InputError(
            f"{option} gives {'a negative time' if times[row] < 0 else 'no time'} for "
            f"{is_wrong.sum():,} of the rows{f', as where {listing(values)}' * bool(values)}."
        )
    service = np.where(is_known, times, np.nan)
    if np.isnan(visits.service).all():
        visits = replace(
            visits,
            end=np.where(is_known, np.fmax(visits.start, visits.queued) + service, visits.end),
        )
    else:  # the log has whole stays, so what the service leaves of each was a wait
        wait = np.where(visits.served, (visits.service - service).clip(0), visits.wait)
        visits = replace(visits, wait=wait, start=np.where(is_known, visits.queued + wait, np.nan))
        log = replace(log, observed=log.observed | {"start", "wait"})
    return replace(
        log,
        visits=replace(
            visits,
            service=service,
            busy_from=visits.start,
            busy_until=visits.start + service,
        ),
        stations=log.stations or [ONLY_STATION],
        columns={**log.columns, ROLE: str(rule)},
        observed=log.observed | {"service"},
    )


def read_by(rule: str) -> list[str]:
    """The attributes that a rule reads."""
    parts = parse(rule).walk()
    return list(dict.fromkeys(str(own.member) for own in parts if isinstance(own, tree.Reference)))


def _as_rule(written: tree.Expression, log: Log) -> tree.Expression:
    """With each column as an attribute of the job."""
    match written:
        case tree.Name(name) | tree.Reference("job", str(name)) | tree.Text(name):
            for own, header in log.attributes.items():
                if name.casefold() in (own.casefold(), header.casefold()):
                    return tree.Reference("job", own)
            known = f"Those are {listing(log.attributes)}." if log.attributes else "It has none."
            raise InputError(
                f"'{shorten(name)}' is not one of the log's other columns of numbers. "
                + (f"Did you mean '{near}'?" if (near := nearest(name, log.attributes)) else known)
            )
    return written.rebuilt(lambda child: _as_rule(child, log))


def _worked_out(rule: tree.Expression, log: Log) -> Floats:
    def applied(operator: str, *operands: tree.Expression) -> Floats:
        return apply_to_arrays(Operator(operator), *(_worked_out(own, log) for own in operands))

    match rule:
        case tree.Number(value) | tree.Percentage(_, value):
            return np.array(value)
        case tree.Duration(text) if log.unit:
            return np.array(milliseconds_in(text) / 1000 / SECONDS_IN[log.unit])
        case tree.Reference("job", str(name)):
            return log.visits.attributes[name]
        case tree.Operation(operator, left, right) if operator not in ("in", "not in"):
            return applied(operator, left, right)
        case tree.Conditional(then, condition, otherwise):
            return applied(Operator.IF.value, condition, then, otherwise)
        case tree.Call(function, (operand,), ()) if function in _OF_ONE:
            return applied(function, operand)
        case tree.Call(function, (_, _, *_) as operands, ()) if function in _OF_MANY:
            return reduce(
                np.minimum if function == "min" else np.maximum,
                (_worked_out(own, log) for own in operands),
            )
    raise InputError(
        f"'{shorten(str(rule))}' can't be worked out for a row. Use numbers, columns, arithmetic, "
        f"if and else, and {listing([*_OF_MANY, *_OF_ONE])}."
    )
