"""What is found about the way from station to station."""

from __future__ import annotations

from dataclasses import dataclass, field

from sojourn.studies.fit.stored import Shares


@dataclass(frozen=True)
class RoutingFit:
    """The shares of the jobs that go each way, under the model's keys for them."""

    to: Shares = field(default_factory=dict)
    on_abandon: Shares = field(default_factory=dict)
    on_drop: Shares = field(default_factory=dict)
    becomes: Shares = field(default_factory=dict)
