"""The keys of a join, which gathers the parts of one job or assembles unrelated jobs."""

from __future__ import annotations

from typing import Annotated, Literal

from sojourn.model.declarations import key
from sojourn.model.key_groups import DIVERTED, Branch, Ways
from sojourn.model.keys import Amount, AmountByClass, AmountByName, shown_as
from sojourn.model.kinds import value_kinds
from sojourn.model.nodes import Node
from sojourn.model.traits import Theory, Trait


class Join(Node):
    """Where the parts of a forked or split job meet, or where unrelated jobs are assembled."""

    needs: Amount | None = key(
        "How many parts must come before the job goes on. Default: all.",
        value_kinds.FIXED_COUNT,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        label="Parts needed",
    )
    takes: Annotated[AmountByName, shown_as("{frame: 1, wheel: 2}")] | None = key(
        "{class: count}: unrelated jobs wait here, and go on as one when there are enough of each.",
        value_kinds.ASSEMBLY,
        does=Trait.MOVES_JOBS | Trait.HOLDS,
        theory=Theory.LOADS,
        label="Assembles",
        form_help="Unrelated jobs wait here, and go on as one when there are enough of each class.",
    )
    capacity: AmountByClass | None = key(
        "With takes: the most jobs of each class that wait here. A number, or {class: number}.",
        value_kinds.ROOM_BY_CLASS,
        does=Trait.DROPS,
        theory=Theory.LOADS,
        form_help="In an assembly, the most jobs of each class that can wait.",
    )
    when_full: Literal["drop", "block"] = key(
        "Whether a job that finds no room is dropped or held upstream.",
        does=Trait.BLOCKS,
        theory=Theory.LOADS,
        default="drop",
        form_help="What becomes of a job that finds no room.",
    )
    on_drop: Ways | None = key(
        "Where a job goes when there is no room for it. Default: it is lost.",
        value_kinds.diversion(Trait.DROPS, Branch),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=DIVERTED,
        label="If full, send to",
    )

    @classmethod
    def section(cls) -> str:
        return "joins"
