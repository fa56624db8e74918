"""The keys of a pool, which most models write as just its units."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import PlainValidator

from sojourn.model.declarations import key
from sojourn.model.keys import Amount, Keys, Written, amount_or
from sojourn.model.traits import Theory, Trait


class PoolKeys(Keys):
    """A shared resource."""

    units: Amount = key(
        "How many there are: a number, a timetable or a variable.",
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        default=...,
        form_help="How many there are.",
    )
    overtaking: bool = key(
        "Whether a job may take units while one ahead of it waits for more than are free.",
        does=Trait.HOLDS | Trait.REORDERS,
        theory=Theory.LOADS,
        default=True,
    )


UnitsOrPool = Annotated[Any, PlainValidator(amount_or(PoolKeys), Written | PoolKeys)]
