"""The figures in each row of a report: its calls, and the means that go with them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas

from sojourn.formats.interval_reports.cells import read_counts, read_shares
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.interval_reports.columns import Roles
from sojourn.formats.interval_reports.lengths import Lengths, call_lengths, other_lengths
from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.notes import Note


class Weighted(NamedTuple):
    """Means, kept as two sums so that rows can be added up. The weight of an unknown one is 0."""

    total: Floats
    weight: Floats

    @classmethod
    def of(cls, means: Floats, weights: Floats) -> Weighted:
        """Either may have NaN."""
        is_known = np.isfinite(means + weights)
        return cls(np.where(is_known, means * weights, 0.0), np.where(is_known, weights, 0.0))

    def means(self) -> Floats:
        """NaN where there is no weight."""
        return self.total / np.where(self.weight > 0, self.weight, np.nan)

    def overall(self) -> float:
        """The mean of all."""
        return float(self.total.sum() / self.weight.sum())


class RowFigures:
    """`calls` are those offered, and are NaN in a row that leaves them blank."""

    def __init__(self, roles: Roles, asked: ReportChoices, notes: list[Note]) -> None:
        self.roles, self.asked, self.notes = roles, asked, notes
        self.means: dict[str, Weighted] = {}
        self.lengths: dict[str, Lengths] = {}  # by role
        self.unused: set[str] = set()  # roles
        names = "calls", "answered", "handled", "held", "abandoned"
        counts = {role: read_counts(roles[role]) for role in names if role in roles}
        self.calls, answered, abandoned = self._outcomes(counts)
        handled = counts.get("handled", answered)
        main = self._handle_time(handled, counts.get("held"))
        for role, weights in (("wait", answered), ("abandon_time", abandoned)):
            if self._has(role) and weights is not None:
                self.lengths[role] = other_lengths(role, roles, asked.columns, weights, main)
                self.means[role] = Weighted.of(self.lengths[role].means(weights), weights)
        if abandoned is not None:
            share = abandoned / np.where(self.calls > 0, self.calls, np.nan)
            self.means["abandon_fraction"] = Weighted.of(share, self.calls)
        if "service_level" in roles:
            levels = read_shares(roles["service_level"])
            self.means["service_level"] = Weighted.of(levels.clip(None, 1.0), self.calls)
        if "agents" in roles:
            self.means["agents"] = Weighted.of(read_counts(roles["agents"]), np.ones(len(handled)))

    def _has(self, role: str) -> bool:
        return role in self.roles or f"total_{role}" in self.roles

    def _outcomes(self, counts: dict[str, Floats]) -> tuple[Floats, Floats, Floats | None]:
        """The calls offered, answered and abandoned. A call that hung up is demand too."""
        calls, answered = counts.get("calls"), counts.get("answered", counts.get("handled"))
        abandoned = np.nan_to_num(counts["abandoned"]) if "abandoned" in counts else None
        if abandoned is None and "abandon_fraction" in self.roles:
            share = np.nan_to_num(read_shares(self.roles["abandon_fraction"])).clip(None, 1.0)
            if calls is not None:
                abandoned = share * calls
            elif answered is not None:
                abandoned = np.round(answered * share / np.where(share < 1, 1 - share, np.inf))
        if calls is not None:
            served = (calls - (0.0 if abandoned is None else abandoned)).clip(0)
            return calls, served if answered is None else answered, abandoned
        assert answered is not None
        if abandoned is None:
            header = (self.roles.get("answered") or self.roles["handled"]).name
            self.notes.append(
                Note(
                    f"'{header}' leaves out callers who hung up, and the report doesn't count "
                    "them. Export the calls offered or abandoned too, to plan for all of them."
                )
            )
            return answered, answered, None
        offered = np.where(abandoned > 0, np.nan_to_num(answered), answered) + abandoned
        return offered, answered, abandoned

    def _handle_time(self, handled: Floats, held: Floats | None) -> Lengths | None:
        """From its own column, or else as talk, hold and wrap-up together."""
        role = next(filter(self._has, ("handle", "talk")), None)
        if role is None or self.asked.handle_time is not None:
            parts = "handle", "talk", "hold", "wrap"
            self.unused |= {*parts, *(f"total_{part}" for part in parts)}
            return None
        main = self.lengths[role] = call_lengths(role, self.roles, self.asked.columns, handled)
        means = main.means(handled)
        means[means == 0] = np.nan  # the interval's calls had not ended
        for part in filter(self._has, ("hold", "wrap")):
            own = other_lengths(part, self.roles, self.asked.columns, handled, main)
            extra, self.lengths[part] = np.nan_to_num(own.means(handled)), own
            if part == "hold" and held is not None and not own.is_total:
                extra *= np.nan_to_num(held) / handled.clip(1)
            means += extra
        if role == "talk" and not self._has("wrap"):
            self.notes.append(
                Note(
                    f"'{main.column.name}' leaves out the work after each call, and the report has "
                    "no column for that. If agents do any, export the handle time instead."
                )
            )
        self.means["handle"] = Weighted.of(means, handled)
        return main

    def keep_agents_if_alike(self, cells: Codes, notes: list[Note]) -> None:
        """An agent with two skills is in both queues' rows, so different counts can't be added."""
        if "agents" not in self.means:
            return
        by_cell = pandas.Series(self.means["agents"].means()).groupby(cells)
        if (by_cell.max() > by_cell.min()).any():
            del self.means["agents"]
            self.unused.add("agents")
            notes.append(
                Note(
                    f"'{self.roles['agents'].name}' differs between the queues, which doesn't show "
                    "how many agents there were in all. It is not used.",
                    "method",
                )
            )
