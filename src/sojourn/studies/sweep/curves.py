"""A sweep's charts: for each metric, a curve in its confidence band."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from sojourn.render import charts
from sojourn.render.charts import Chart, Trace, axis
from sojourn.render.page import Block, Gallery, View
from sojourn.render.phrases import in_full, is_number, level, value_text
from sojourn.render.units import Units
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.titles import subject_title
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.common.variants import CHARTS_IN_A_VIEW, by_subject
from sojourn.studies.run.hourly import HourlyLevels, JudgedHours, noun_of
from sojourn.studies.sweep.record import Point

MOST_CURVES = 5  # in one chart
MOST_VIEWS = 200


class Curves:
    """One name runs along the bottom, a second may pick the curve, and the rest pick the view."""

    def __init__(
        self, vary: dict[str, list[Any]], units: Units, settings: SettingWords, model: ModelCopy
    ) -> None:
        self.units, self.settings, self.model = units, settings, model

        def rank(name: str) -> tuple[bool, int]:
            """What makes the best curve: numbers, and the most of them."""
            return not all(map(is_number, vary[name])), -len(vary[name])

        self.along, *others = sorted(vary, key=rank)
        self.across = next((name for name in others if 1 < len(vary[name]) <= MOST_CURVES), None)
        self.values = vary[self.along]
        self.is_numeric = all(map(is_number, self.values))

    def blocks(
        self, points: list[Point], metrics: list[Address], confidence: float
    ) -> Iterator[Block]:
        """A sentence on how to read them, and the charts."""
        slices: defaultdict[str, list[Point]] = defaultdict(list)
        for point in points:
            held = {k: v for k, v in point.settings.items() if k not in (self.along, self.across)}
            slices[self.settings.phrase(held)].append(point)
        groups = by_subject(metrics, CHARTS_IN_A_VIEW)
        wanted = [(held, subject) for held in slices for subject in groups]
        yield (
            f"{'Bands' if self.is_numeric else 'Bars'} are {level(confidence)} confidence "
            "intervals. Only the marked settings were simulated."
            + (f" The first {MOST_VIEWS} views are offered." if len(wanted) > MOST_VIEWS else "")
        )
        views = []
        for setting, subject in wanted[:MOST_VIEWS]:
            drawn = [
                own for address in groups[subject] for own in self._charts(address, slices[setting])
            ]
            views.append(View(", ".join(filter(None, [subject_title(subject), setting])), drawn))
        yield Gallery("Show", views)

    def _charts(self, address: Address, points: list[Point]) -> Iterator[Chart]:
        """A service level has that of the worst hour beside it, which its average would hide."""
        title = self.units.titled(in_full(address, self.units.words), address)
        is_level = address.metric == "service_level"

        def target_at(point: Point) -> float | None:
            return LevelTargets(self.model, point.settings).of(address)

        targets = set(map(target_at, points)) if is_level else set()
        target = targets.pop() if len(targets) == 1 else None

        def overall(point: Point) -> Estimate:
            return self.units.scaled(point.estimates.get(address, Estimate(None)), address)

        def hours(point: Point) -> Iterator[HourlyLevels]:
            return (own for own in point.hours if is_level and own.subject == address.subject)

        def worst(point: Point) -> Estimate:
            found = (JudgedHours(own, target_at(point)).worst[1] for own in hours(point))
            return next(found, Estimate(None))

        is_share = address.unit == "share"
        yield self._chart(title, points, overall, is_share, target)
        if timed := [own for point in points for own in hours(point)]:
            noun = noun_of(timed)
            yield self._chart(f"{title}, in the worst {noun}", points, worst, is_share, target)

    def _chart(
        self,
        title: str,
        points: list[Point],
        figure: Callable[[Point], Estimate],
        is_share: bool,
        target: float | None,
    ) -> Chart:
        curves: defaultdict[str, list[Point]] = defaultdict(list)
        for point in sorted(points, key=self._place):
            own = {self.across: point.settings[self.across]} if self.across else {}
            curves[self.settings.phrase(own) or "Estimate"].append(point)
        traces = []
        for index, (name, on_curve) in enumerate(curves.items()):
            shift = 0.0 if self.is_numeric else 0.12 * (index - (len(curves) - 1) / 2)
            traces += self._curve(name, on_curve, figure, index, shift)
        known = [(self._place(point), figure(point).exact) for point in points]
        if exact := [(place, value) for place, value in known if value is not None]:
            name = "Exact" if self.units.is_steady else "Exact, in the long run"
            places, truths = zip(*exact, strict=True)
            traces.append(
                charts.dots(name, places, truths, charts.INK, symbol="circle-open", size=12)
            )
        layout = {
            "xaxis": axis(self.settings.heading(self.along, self.values)) | self._ticks(),
            "yaxis": axis(is_share=is_share, from_zero=True),
            "showlegend": len(curves) > 1 or bool(exact),
        }
        if target is not None:
            layout |= charts.rule(target, "target", upright=False)
        return Chart(title, traces, layout)

    def _ticks(self) -> dict[str, Any]:
        if self.is_numeric:
            return charts.whole_ticks(self.values)
        names = list(map(value_text, self.values))
        return charts.named_axis(names, range=[-0.5, len(names) - 0.5])

    def _place(self, point: Point) -> float:
        value = point.settings[self.along]
        return float(value if self.is_numeric else self.values.index(value))

    def _curve(
        self,
        name: str,
        points: list[Point],
        figure: Callable[[Point], Estimate],
        index: int,
        shift: float,
    ) -> list[Trace]:
        places = [self._place(point) + shift for point in points]
        figures = [figure(point) for point in points]
        colour, size = charts.COLOURS[index], 7 if len(points) < 40 else 3
        marker = {"color": colour, "size": size, "symbol": charts.SYMBOLS[index]}
        if self.is_numeric and len(points) > 1:
            band, middle = charts.banded(name, places, figures, index)
            return [band, middle | {"mode": "lines+markers", "marker": marker}]
        dots = charts.dots(name, places, [own.value for own in figures])
        names = [charts.label(value_text(point.settings[self.along])) for point in points]
        extras = {"marker": marker, "error_y": charts.whiskers(figures, colour), "hovertext": names}
        return [dots | extras | charts.intervals(figures) | {"hoverinfo": "text+y"}]
