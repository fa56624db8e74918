"""Puts taps on a model's streams, and meters at its stations, to measure a replication's luck."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sojourn.engine.compile.materials import Materials
from sojourn.engine.kernel.core.tallies import Account, Meter, StaffAccount
from sojourn.engine.kernel.runs.noise import AmountTap, NoiseLink, NoiseMeter, NoiseSum, PickTap
from sojourn.errors import KeyPath

MOST_WATCHED = 12  # of a station's copies, teams or classes. Looking at each costs time

# By a meter's name and one of its sums: the jobs that one unit of noise comes to there.
Effects = Mapping[tuple[str, str], float]


class MeterPlan(NamedTuple):
    """With a `service` of 0, the work at the station can't be followed."""

    service: float = 0.0  # the mean time
    in_hand: float = 1.0  # the work that a busy server usually has left, in such times
    loses_work: bool = False
    does_all_work: bool = False  # that is drawn, and no other


class AmountNoise(NamedTuple):
    """A time or a count, whose noise is its value over its mean, less 1."""

    mean: float
    second: float  # the mean of the noise's square
    effects: Effects
    effects_of_square: Effects  # one at most
    meter: str | None  # the one that it matters most to
    is_work: bool = False  # whether it is a service time at that station


class NoisePlan(NamedTuple):
    """Streams are known by their paths. A pick has the effects of each outcome, which average 0."""

    meters: Mapping[str, MeterPlan]  # in the order of their rows
    amounts: Mapping[KeyPath, AmountNoise]
    picks: Mapping[KeyPath, list[Effects]]


def tap_streams(materials: Materials, plan: NoisePlan) -> list[NoiseMeter]:
    """Comes when all else is built. It returns the meters."""
    meters = _meters(materials, plan)

    def chain(effects: Effects) -> NoiseLink:
        first = None
        for (name, kind), factor in effects.items():
            first = NoiseLink(getattr(meters[name], kind), factor, first)
        return first or NoiseLink(NoiseSum(), 0.0, None)

    for path, stream in materials.streams.items():
        if path in plan.picks:
            stream.tap = PickTap([chain(effects) for effects in plan.picks[path]])
        elif own := plan.amounts.get(path):
            links = chain(own.effects), chain(own.effects_of_square)
            stream.tap = tap = AmountTap(own.mean * (stream.scale or 1.0), own.second, *links)
            tap.meter, tap.is_work = None if own.meter is None else meters[own.meter], own.is_work
    return list(meters.values())


def _meters(materials: Materials, plan: NoisePlan) -> dict[str, NoiseMeter]:
    at: defaultdict[str, list[Meter]] = defaultdict(list)
    for other in materials.meters:
        at[other.label.name].append(other)
    meters, far = {}, NoiseSum()
    for name, own in plan.meters.items():
        meters[name] = meter = NoiseMeter(name, materials.system, far)
        staffings = [each for each in at[name] if isinstance(each, StaffAccount)]
        meter.places.extend(materials.places.get(name, [])[:MOST_WATCHED])
        meter.staffings.extend(staffings[:MOST_WATCHED])
        teams = (team for place in meter.places for team in getattr(place, "teams", ()))
        meter.is_unlimited = any(team.unlimited for team in teams)
        accounts = [each for each in at[name] if own.loses_work and isinstance(each, Account)]
        if own.service and max(len(staffings), len(accounts)) <= MOST_WATCHED:
            meter.jobs_per_tick, meter.in_hand = 1 / (own.service * materials.scale), own.in_hand
            meter.accounts.extend(accounts)
            meter.does_all_work = own.does_all_work
    return meters
