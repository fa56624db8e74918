"""Regresses each figure's sums on a few sums of noise, and takes out what those explain.

The slopes for each group come from the other groups alone. What is taken out then has a mean of 0,
and what is left shows the true spread, with no credit for fitting the data.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sojourn.engine.fields import NOISE_SUMS
from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.layout import Column, MetricTable
from sojourn.statistics.noise.groups import GroupTable

FEWEST_TO_ADJUST = 30  # replications
GROUPS_PER_CONTROL = 5
FEWEST_WITH_NOISE = 15  # groups in which a control is not 0. With fewer, one of them sets its slope
FEW_STATIONS = 4  # whose controls the system's figures can afford one by one
RIDGE = 1e-7  # so that controls that repeat each other do no harm

# Best first, since few groups afford only the first. For a lone station, and for one among others.
# fmt: off
ALONE = (
    "by_backlog", "by_near", "inflow", "service", "by_root", "squares",
    "inflow_by_backlog", "by_work", "by_lately", "service_by_lately", "by_full",
)
IN_A_NETWORK = (
    "by_backlog", "by_near", "far_by_backlog", "service", "far", "squares",
    "inflow", "by_root", "upstream_by_backlog", "upstream", "inflow_by_backlog", "by_lately",
)
# fmt: on
# Of those, the ones that help at most stations. With many stations a run waits for the one whose
# slopes were unluckiest, so each of the others needs twice the groups.
MAIN_IN_A_NETWORK = 6
BY_INTERVAL = 5  # of those, with two of the interval before
BEFORE = "by_near", "by_backlog"

Controls = dict[str, Floats]  # by station, and for the system: period x group x control


class Regression:
    """On some controls. It then serves any values, which are period x group x column."""

    def __init__(self, sizes: Floats, controls: Floats) -> None:
        groups = len(sizes)
        is_usable = np.count_nonzero(controls, axis=1, keepdims=True) >= FEWEST_WITH_NOISE
        spread = np.sqrt((controls * controls).mean(1, keepdims=True))
        self._controls = controls / np.where(is_usable & (spread > 0), spread, np.inf)
        self._size = np.broadcast_to((sizes / sizes.mean())[:, None], (len(controls), groups, 1))
        self._design = design = np.concatenate([self._size, self._controls], -1)
        ridge = RIDGE * groups * np.eye(design.shape[-1])
        self._weights = design @ np.linalg.inv(design.transpose(0, 2, 1) @ design + ridge)

    def _centred(self, values: Floats) -> Floats:
        centred: Floats = values - self._size * values.mean(1, keepdims=True)
        return centred

    def explained(self, values: Floats) -> Floats:
        """The part of each group's values that its controls explain, by the others' slopes."""
        weights, design, values = self._weights, self._design, self._centred(values)
        slopes = weights.transpose(0, 2, 1) @ values
        # Leaving a group out moves the slopes by its weights times this.
        surprise = (values - design @ slopes) / (1 - (weights * design).sum(-1, keepdims=True))
        pull = (weights[..., 1:] * self._controls).sum(-1, keepdims=True)
        part: Floats = self._controls @ slopes[:, 1:] - pull * surprise
        return part

    def adjusted(self, values: Floats) -> Floats:
        """Less that part, and spread out so that their spread gives their mean's true error.

        The groups share any error in the slopes. It counts for more the further the controls' means
        fell from 0, as they do when a rare draw never came.
        """
        rest, of_mean = values - self.explained(values), self._weights[..., :1]
        stretch = np.sqrt(values.shape[1] * (of_mean * of_mean).sum(1, keepdims=True))
        adjusted: Floats = rest + (stretch - 1) * self._centred(rest)
        return adjusted


def _picked(noise: Floats, names: Sequence[str]) -> Floats:
    return noise[..., [NOISE_SUMS.index(name) for name in names]]


def controls_of(runs: Sequence[tuple[MetricTable, GroupTable]]) -> Controls:
    """Which they are follows from the model and the number of groups, and never from the figures.

    Scenarios that ran in step share theirs, so that a figure that is the same in two stays so.
    """
    noise: dict[str, Floats] = {}
    for _, own in runs:
        noise |= {name: noise.get(name, 0.0) + sums for name, sums in own.noise.items()}
    sizes, whole = runs[0][1].sizes, noise.pop(SYSTEM)
    most, names = len(sizes) // GROUPS_PER_CONTROL, ALONE if len(noise) == 1 else IN_A_NETWORK
    controls = {name: _picked(sums, names) for name, sums in noise.items()}
    if len(whole) > 1:
        for name, own_controls in controls.items():
            before = np.roll(_picked(noise[name], BEFORE), 1, 0)
            controls[name] = np.concatenate([own_controls[..., :BY_INTERVAL], before], -1)
    elif len(noise) > FEW_STATIONS:
        most = min(most, max(MAIN_IN_A_NETWORK, most // 2))
    controls = {name: own[..., :most] for name, own in controls.items()}
    if len(controls) == 1:
        return controls | {SYSTEM: next(iter(controls.values()))}
    # Every station's controls would be too many for the system. So it gets what they explain of
    # the jobs at that station, which also gives a bottleneck its due.
    crowds = {name: np.zeros((*whole.shape[:2], 1)) for name in controls}
    fits = {name: Regression(sizes, own) for name, own in controls.items()}
    for table, own in runs:
        for index, column in enumerate(table.columns):
            if column.metric == "jobs" and (name := column.subject.name) in controls:
                crowds[name] += fits[name].explained(own.amounts[..., [index]])
    common = [_picked(whole, ("inflow", "far"))]
    if len(controls) <= FEW_STATIONS:
        common += [*crowds.values(), *(_picked(own, ("inflow",)) for own in noise.values())]
    else:
        common.append(np.sum(list(crowds.values()), 0))
    return controls | {SYSTEM: np.concatenate(common, -1)[..., :most]}


def _is_flow(column: Column) -> bool:
    address = column.address
    return address.unit in ("count", "rate") and not address.definition.is_maximum


def families(table: MetricTable) -> NDArray[np.intp]:
    """A number for each column. Figures that add up have the same, and are adjusted all or none."""

    def family(column: Column) -> object:
        if column.measure is None and _is_flow(column):
            return "flows"
        if column.measure is not None or not column.address.definition.is_duration:
            return column.address
        if column.address.unit == "share":
            return column.subject.node, "the servers' time"
        return (
            (column.subject.node, column.metric)
            if column.address.unit == "level"
            else column.address
        )

    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(family(own), len(numbers)) for own in table.columns])


def _owner(column: Column, controls: Controls) -> str:
    """All counts have the same controls, so that the jobs that leave one node reach the next."""
    return (
        column.subject.node if column.subject.node in controls and not _is_flow(column) else SYSTEM
    )


def without_noise(table: MetricTable, sums: GroupTable, controls: Controls) -> GroupTable:
    """It is linear in the sums, so figures that have the same controls add up as they did."""
    owned: dict[str, list[int]] = {}
    for index, column in enumerate(table.columns):
        owned.setdefault(SYSTEM if len(controls) == 2 else _owner(column, controls), []).append(
            index
        )
    amounts, pers = sums.amounts.copy(), sums.pers.copy()
    for name, places in owned.items():
        both = np.concatenate([amounts[..., places], pers[..., places]], -1)
        both = Regression(sums.sizes, controls[name]).adjusted(both)
        amounts[..., places], pers[..., places] = np.split(both, 2, -1)
    return replace(sums, amounts=amounts, pers=pers)
