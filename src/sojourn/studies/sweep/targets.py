"""Which of a sweep's settings meet the targets for service, hour by hour if there is a day."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sojourn.render.phrases import level
from sojourn.render.units import Units
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.run.hourly import JudgedHours, judged, noun_of
from sojourn.studies.run.worst_hours import verdict_on
from sojourn.studies.sweep.record import Point


def _aim(targets: Iterable[float | None]) -> str:
    """Empty if there is no target."""
    known = {own for own in targets if own is not None}
    return f"the target of {level(known.pop())}" if len(known) == 1 else "its target" * bool(known)


class TargetFindings:
    """A setting meets a target only if its whole interval does."""

    def __init__(self, points: list[Point], settings: SettingWords, model: ModelCopy) -> None:
        self._points, self._settings, self._model = points, settings, model

    def at(self, point: Point) -> LevelTargets:
        """A sweep may vary the target itself."""
        return LevelTargets(self._model, point.settings)

    def hours_at(self, point: Point) -> list[JudgedHours]:
        """The most worrying place first."""
        return judged(point.hours, self.at(point))

    def findings(self, lead: Address | None) -> Iterator[str]:
        """`lead` is the figure that the report opens with."""
        if timed := [(point, self.hours_at(point)) for point in self._points if point.hours]:
            yield from self._hour_by_hour(timed, lead)
        elif lead and lead.metric == "service_level":
            yield from self._overall(lead)

    def _with(self, points: list[Point]) -> str:
        if len(points) == len(self._points) > 1:
            return "every setting"
        return self._settings.several(point.settings for point in points)

    def _overall(self, address: Address) -> Iterator[str]:
        known = [
            (own, self.at(own).of(address)) for own in self._points if address in own.estimates
        ]
        if not (aim := _aim(target for _, target in known)):
            return
        met = [
            own for own, target in known if verdict_on(own.estimates[address], target) == "meets"
        ]
        yield (
            f"It meets {aim} with {self._with(met)}."
            if met
            else f"No setting is sure to meet {aim}."
        )

    def _hour_by_hour(
        self, timed: list[tuple[Point, list[JudgedHours]]], lead: Address | None
    ) -> Iterator[str]:
        aimed = [pair for pair in timed if pair[1][0].target is not None]
        best, (at_best, *_) = max(aimed or timed, key=lambda pair: pair[1][0].worry)
        noun = noun_of(own.hours for _, found in timed for own in found)
        if at_best.target is None:
            # With no target to judge by, it follows the station that the report opens with.
            there = (
                own for own in self.hours_at(best) if lead and own.hours.station == lead.subject
            )
            at_best = next(there, at_best)
            subject = at_best.hours.subject
            worst = [
                (own.worst[1], point)
                for point, found in timed
                for own in found
                if own.hours.subject == subject
            ]
            least, most = (pick(worst, key=lambda pair: float(pair[0])) for pick in (min, max))
            told = [pair for pair in worst if pair is least or pair is most]
            shares = Units(None).apart([own for own, _ in told], "share")
            ends = (
                f"{share} (with {self._settings.phrase(point.settings)})"
                for share, (_, point) in zip(shares, told, strict=True)
            )
            verb = "goes from" if told[1:] else "is"
            what = f"the service level {at_best.hours.place}"
            yield f"In its worst {noun}, {what} {verb} {' to '.join(ends)}."
            return
        met = [
            point
            for point, found in aimed
            if all(own.always_meets for own in found if own.target is not None)
        ]
        if not met:
            yield (
                f"No setting is sure to meet the target in every {noun}. Even with "
                f"{self._with([best])}, {at_best.clause()}."
            )
            return
        aim = _aim(own.target for _, found in timed for own in found)
        only = " only" * (len(met) < len(timed))
        yield f"Every {noun} is sure to meet {aim}{only} with {self._with(met)}."
