"""Comparisons of numbers, names and classes, whether they are known before the run or not."""

from __future__ import annotations

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, shorten, suggest
from sojourn.model.clock import TimeOfDay
from sojourn.model.expressions.live.building import applied, is_class, joined, lifted
from sojourn.model.expressions.live.readings import ClassTest, JobField
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Term
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.model.expressions.values import Value, describe
from sojourn.vocabulary import Sentence


def compared(symbol: str, left: Value, right: Value, classes: tuple[str, ...]) -> Term:
    """One comparison, or a test with `in`. `classes` are those that the model declares."""
    if symbol == "not in":
        return applied("not", compared("in", left, right, classes))
    if symbol == "in":
        if isinstance(right, np.ndarray) and type(left) is float:
            return Folded(float(apply_to_arrays(Operator.EQUAL, left, right).any()))
        return _among(left, _listed(right), classes)
    if symbol in ("==", "!=") and any(map(_is_name, (left, right))):
        one, other = (right, left) if is_class(right) and not is_class(left) else (left, right)
        test = _among(one, [other], classes)
        return test if symbol == "==" else applied("not", test)
    return applied(symbol, left, right)


def truth(value: Value) -> Term:
    """1 unless the value is 0."""
    term = lifted(value)
    return term if term.is_condition else applied("!=", term, 0.0)


def _is_name(value: Value) -> bool:
    return isinstance(value, str) or is_class(value)


def _listed(value: Value) -> list[Value]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list | np.ndarray) or not len(value):
        raise InputError('after in, give a list, such as [1, 2] or ["urgent", "planned"].')
    if len(value) > limits.LIVE_TERMS:
        raise InputError(f"a list after in can have at most {limits.LIVE_TERMS:,} values.")
    return value.tolist() if isinstance(value, np.ndarray) else value


def _among(value: Value, items: list[Value], classes: tuple[str, ...]) -> Term:
    if isinstance(value, JobField) and is_class(value):
        jobs = [item for item in items if isinstance(item, JobField) and is_class(item)]
        names = tuple(_class_name(item, classes) for item in items if not is_class(item))
        tests: list[Value] = [Applied(Operator.EQUAL, (value, job)) for job in jobs]
        return joined("or", [*tests, ClassTest(names, value.whose)] if names else tests)
    if isinstance(value, str) and all(isinstance(item, str) for item in items):
        return Folded(float(value in items))
    if any(isinstance(item, str) for item in (value, *items)):
        raise InputError(
            Sentence(
                "a name in quotes can't be compared with a number. Attributes and variables hold "
                "numbers. To tell jobs apart by name, give them classes and write job.class == "
                '"vip".'
            )
        )
    term = lifted(value)
    return joined("or", [applied("==", term, item) for item in items])


def _class_name(value: Value, classes: tuple[str, ...]) -> str:
    name = value.text if isinstance(value, TimeOfDay) else value  # a class may be called 9am
    if not isinstance(name, str):
        raise InputError(
            f'a class is compared with a name in quotes, such as "vip", not with {describe(value)}.'
        )
    if name not in classes:
        cure = suggest(name, classes) if classes else "Declare it under classes."
        raise InputError(f"there is no class '{shorten(name)}'. {cure}")
    return name
