"""Where a plan sends jobs: the values of `to`, `choose` and the keys that divert jobs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sojourn.errors import KeyPath
from sojourn.model.keys import EXIT
from sojourn.model.planning.key_reader import Chances
from sojourn.model.planning.rules import Rule
from sojourn.model.traits import Trait


@dataclass(frozen=True)
class Choice:
    """A `choose` policy."""

    rule: str = "random"
    sample: int = 0  # for shortest_queue(of=)
    function: Callable[..., Any] | None = None
    least: Rule | None = None  # what `least(...)` ranks the targets by

    # Each lists the rules with the convenient answer, so a new rule gets the cautious one.

    @property
    def has_known_shares(self) -> bool:
        """Whether each target's share of the jobs is settled without a look at the queues."""
        return self.rule in ("random", "round_robin", "all")

    @property
    def is_even(self) -> bool:
        """Whether identical copies of a station share the work alike."""
        return self.has_known_shares or self.rule == "shortest_queue"

    @property
    def may_draw(self) -> bool:
        """Whether it may use random numbers, if only to settle ties."""
        return self.rule not in ("round_robin", "first_with_room", "all", "least")


@dataclass(frozen=True)
class Routing:
    """Where jobs go: the value of `to`, or of a key that diverts unserved jobs.

    A target that is no node is `exit` or `lost`.
    """

    path: KeyPath
    targets: tuple[str, ...] = (EXIT,)
    # If given, they pick the target, and `choice` picks its copy.
    probabilities: tuple[float, ...] | None = None
    choice: Choice = Choice()
    takes: Trait = Trait.NOTHING  # for a diversion: the causes for which jobs take it
    # For a list of conditions. `targets` is then all of theirs, and only `ways` say how to pick.
    branches: tuple[BranchPlan, ...] = ()

    @property
    def ways(self) -> tuple[Routing, ...]:
        """Each branch's routing, or itself if it has no conditions."""
        return tuple(branch.to for branch in self.branches) or (self,)

    @property
    def may_fork(self) -> bool:
        """Whether any of its ways has `choose: all`."""
        return any(way.choice.rule == "all" for way in self.ways)

    def choosing(self, choice: Choice) -> Routing:
        """With this as its node's `choose`, which holds in each branch that has none of its own."""
        branches = (
            replace(each, to=each.to.choosing(each.choose or choice)) for each in self.branches
        )
        return replace(self, choice=choice, branches=tuple(branches))


@dataclass(frozen=True)
class BranchPlan:
    """One item of a list of conditions. A job takes the first that is true, or else the last."""

    condition: Rule | None  # None for the last
    to: Routing  # with the `choice` that holds for it
    choose: Choice | None  # as the item itself gives it
    becomes: Chances | None  # in place of the node's
