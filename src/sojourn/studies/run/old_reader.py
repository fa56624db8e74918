"""The JSON of `sojourn run`."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sojourn.model.keys import EXIT
from sojourn.studies.common.old_reader import Count, Figure, Part, Saved, Share, Size, split_address

NODE_KINDS = "source", "station", "join"


class Subject(Part):
    kind: str
    node: str


class Interval(Part):
    start: Size
    end: Size
    label: str
    estimates: dict[str, Figure]


class Timeline(Part):
    replications: Count
    period: Size | None


class Window(Part):
    start: Size
    length: Size
    arrivals_end: bool


class Flow(Part):
    origin: str
    target: str
    way: Literal["to", "on_drop", "on_abandon"]
    jobs: Size | None


class Load(Part):
    value: Size
    is_exact: bool
    verdict: str


class Distribution(Part):
    step: Size
    within: Annotated[list[Share], Field(min_length=1)]


class Spread(Part):
    percentiles: Annotated[list[Size], Field(min_length=5, max_length=5)]
    start: Size
    step: Size
    counts: list[Count]


class Pilot(Part):
    interval: Size
    jobs: dict[str, list[Size]]


class SteadyState(Part):
    warmup: Size
    length: Size


class SavedRun(Saved):
    time_unit: str | None
    replications: Count
    confidence: Share
    partial: bool
    events: Count
    subjects: dict[str, Subject]
    estimates: Annotated[dict[str, Figure], Field(min_length=1)]
    window: Window
    flows: list[Flow]
    loads: dict[str, Load]
    distributions: dict[str, Distribution]
    spreads: dict[str, Spread] | None = None
    intervals: list[Interval] = Field(default_factory=list)
    timeline: Timeline | None = None
    steady_state: SteadyState | None = None
    pilot: Pilot | None = None

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for address in self.estimates:
            if split_address(address)[0] not in self.subjects:
                raise ValueError(f"{address!r} belongs to none of the subjects")
        for address in (*self.distributions, *(self.spreads or ())):
            if address not in self.estimates:
                raise ValueError(f"there is a chart of {address!r}, but no estimate")
        nodes = set(self.nodes())
        for flow in self.flows:
            for name in [flow.origin] if flow.target == EXIT else [flow.origin, flow.target]:
                if name not in nodes:
                    raise ValueError(f"a flow names {name!r}, which is not a node")
        return self

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, subject in self.subjects.items() if subject.kind in kinds]

    def nodes(self) -> list[str]:
        return [name for name in self.of_kind(*NODE_KINDS) if self.subjects[name].node == name]

    def with_servers(self) -> list[str]:
        return [
            name
            for name in self.of_kind("station", "server", "pool")
            if self.value(name, "utilization") is not None
        ]

    def value(self, subject: str, metric: str) -> float | None:
        figure = self.estimates.get(f"{subject}.{metric}")
        return figure.value if figure else None
