"""Which of a sweep's settings meet the targets for service, hour by hour if there is a day."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.phrases import level, percent
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.run.hourly import JudgedHours, judged, stated_target
from sojourn.studies.run.worst_hours import verdict_on
from sojourn.studies.sweep.record import Point


class TargetFindings:
    """A setting meets a target only if its whole interval does."""

    def __init__(self, points: list[Point], settings: SettingWords, model: ModelCopy) -> None:
        self._points, self._settings, self._model = points, settings, model

    def hours_at(self, point: Point) -> list[JudgedHours]:
        """The most worrying place first."""
        return judged(point.hours, self._model)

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
        if (target := stated_target(self._model, address.subject)) is None:
            return
        known = (point for point in self._points if address in point.estimates)
        met = [point for point in known if verdict_on(point.estimates[address], target) == "meets"]
        aim = f"the target of {level(target)}"
        yield (
            f"It meets {aim} with {self._with(met)}."
            if met
            else f"No setting is sure to meet {aim}."
        )

    def _hour_by_hour(
        self, timed: list[tuple[Point, list[JudgedHours]]], lead: Address | None
    ) -> Iterator[str]:
        best, (at_best, *_) = max(timed, key=lambda pair: pair[1][0].worry)
        noun = at_best.hours.interval
        if at_best.target is None:
            # With no target to judge by, it follows the station that the report opens with.
            there = (
                own for own in self.hours_at(best) if lead and own.hours.station == lead.subject
            )
            at_best = next(there, at_best)
            subject = at_best.hours.subject
            worst = [
                (float(own.worst[1]), place)
                for place, (_, found) in enumerate(timed)
                for own in found
                if own.hours.subject == subject
            ]
            ends = (
                f"{percent(share)} (with {self._settings.phrase(timed[place][0].settings)})"
                for share, place in sorted({min(worst), max(worst)}, key=lambda pair: pair[1])
            )
            verb = "goes from" if worst[1:] else "is"
            what = f"the service level {at_best.hours.place}"
            yield f"In its worst {noun}, {what} {verb} {' to '.join(ends)}."
            return
        met = [
            point
            for point, found in timed
            if all(own.always_meets for own in found if own.target is not None)
        ]
        if not met:
            yield (
                f"No setting is sure to meet the target in every {noun}. Even with "
                f"{self._with([best])}, {at_best.clause()}."
            )
            return
        targets = {own.target for _, found in timed for own in found} - {None}
        aim = f"the target of {level(at_best.target)}" if len(targets) == 1 else "its targets"
        only = " only" * (len(met) < len(timed))
        yield f"Every {noun} is sure to meet {aim}{only} with {self._with(met)}."
