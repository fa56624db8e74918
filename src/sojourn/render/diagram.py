"""The network as an SVG picture."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from markupsafe import Markup

from sojourn.model.keys import EXIT
from sojourn.render.html import filled
from sojourn.render.names import told_apart
from sojourn.render.placement import COLUMN, NODE_HEIGHT, NODE_WIDTH, ROW, Pair, Point, arrange

HALF_WIDTH, HALF_HEIGHT = NODE_WIDTH / 2, NODE_HEIGHT / 2
LETTERS = 16  # of a name that fit on a line
LETTER_WIDTH, LINE = 6.0, 15  # of a note
TIGHTEST = 0.9  # of the usual spacing
MOST_STRETCH = 4
MOST_NODES = 400
MOST_LABELS = 150  # on arrows; more would hide each other, so they show only when pointed at


class Shade(NamedTuple):
    """The colours of a station whose load is below some share."""

    below: float
    words: str
    fill: str
    ink: str


# They darken in order, so they can be told apart without telling hues apart.
SHADES = (
    Shade(0.5, "under 50%", "#fff8e7", "#1c2733"),
    Shade(0.7, "50 to 70%", "#fee6b0", "#1c2733"),
    Shade(0.85, "70 to 85%", "#fdc06a", "#1c2733"),
    Shade(0.95, "85 to 95%", "#ec8532", "#10161d"),
    Shade(float("inf"), "95% or more", "#8c2d04", "#ffffff"),
)
PLAIN = Shade(0, "", "#f4f6f8", "#1c2733")


@dataclass(frozen=True)
class Box:
    """A node as it is drawn."""

    name: str
    kind: str
    caption: str = ""
    load: float | None = None
    is_bottleneck: bool = False

    @property
    def shade(self) -> Shade:
        """By its load, or plain if it has none."""
        if self.load is None:
            return PLAIN
        return next(shade for shade in SHADES if self.load < shade.below)


@dataclass(frozen=True)
class Arrow:
    """A way from one node to another, or out of the network."""

    origin: str
    target: str  # a node, exit or lost
    is_diversion: bool = False  # taken by jobs that were not served
    label: str = ""
    weight: float = 0.0  # from 0 to 1


class Curve(NamedTuple):
    """Where an arrow and its label lie."""

    arrow: Arrow
    points: list[Point]  # a start, and then three for each cubic piece
    label_at: Point
    anchor: str = "middle"

    @property
    def path(self) -> str:
        """As SVG's `d` attribute takes it."""
        start, *rest = (f"{x:.0f},{y:.0f}" for x, y in self.points)
        return f"M{start} C{' '.join(rest)}"


def _name_lines(names: Sequence[str]) -> dict[str, list[str]]:
    """Each name on at most two lines."""
    cut, found = told_apart(names, LETTERS * 3 // 2), {}
    for name, label in cut.items():
        ways = (textwrap.wrap(text, LETTERS) for text in (name, label.replace("…", "… "), label))
        found[name] = next((own for own in ways if not own[2:]), [label[:LETTERS], label[LETTERS:]])
    return found


def diagram(
    boxes: Sequence[Box],
    arrows: Sequence[Arrow],
    given: Mapping[str, Point],
    title: str,
    notes: Sequence[str] = (),
) -> Markup:
    """Lays the nodes out, but for those whose places are `given`, and draws them.

    `notes` stand below the picture, one to a line.
    """
    names = {box.name for box in boxes}
    between = [arrow for arrow in arrows if arrow.origin != arrow.target in names]
    laid = arrange(
        [box.name for box in boxes],
        [(arrow.origin, arrow.target) for arrow in between],
        _roomy(given),
    )
    places = laid.positions
    curves = _Router(between, places, laid.bends).curves()
    curves += [
        _loop(arrow, places[arrow.origin]) for arrow in arrows if arrow.target == arrow.origin
    ]
    losses = Counter[str]()
    for arrow in (arrow for arrow in arrows if arrow.target not in names):
        losses[arrow.origin] += (is_loss := arrow.is_diversion or arrow.target != EXIT)
        curves.append(_exit(arrow, places[arrow.origin], losses[arrow.origin] * is_loss))
    corners = [
        (x + side * HALF_WIDTH, y + side * (HALF_HEIGHT + 12))
        for x, y in places.values()
        for side in (-1, 1)
    ]
    corners += [point for curve in curves for point in (*curve.points, curve.label_at)]
    left, bottom = (
        extreme((point[axis] for point in corners), default=0.0)
        for axis, extreme in enumerate((min, max))
    )
    lines = [(left, bottom + 12 + LINE * place, note) for place, note in enumerate(notes, 1)]
    corners += [(x + LETTER_WIDTH * len(note), y) for x, y, note in lines]
    xs, ys = zip(*corners or [(0.0, 0.0)], strict=True)
    frame = [
        round(each)
        for each in (min(xs) - 20, min(ys) - 14, max(xs) - min(xs) + 50, max(ys) - min(ys) + 28)
    ]
    values = {
        "places": places,
        "names": _name_lines([box.name for box in boxes]),
        "curves": curves,
        "frame": frame,
        "notes": lines,
        "is_labelled": len(between) <= MOST_LABELS,
    }
    return filled(
        "diagram.svg", title=title, boxes=boxes, width=NODE_WIDTH, height=NODE_HEIGHT, **values
    )


def _roomy(given: Mapping[str, Point]) -> dict[str, Point]:
    """Positions from a canvas with smaller nodes are spread out, or dropped if that fails."""
    gaps = (
        (abs(x - u) / COLUMN, abs(y - v) / ROW)
        for (x, y), (u, v) in combinations(given.values(), 2)
    )
    room = min(1.0, min(map(max, gaps), default=1.0) / TIGHTEST)
    return (
        {name: (x / room, y / room) for name, (x, y) in given.items()}
        if room * MOST_STRETCH >= 1
        else {}
    )


def _loop(arrow: Arrow, place: Point) -> Curve:
    x, y = place[0] + (-44 if arrow.is_diversion else 48), place[1] - HALF_HEIGHT
    return Curve(
        arrow,
        [(x + 11, y), (x + 18, y - 28), (x - 16, y - 28), (x - 11, y - 2)],
        (x + 17, y - 17),
        "start",
    )


def _exit(arrow: Arrow, place: Point, loss: int) -> Curve:
    """`loss` counts a node's ways out for lost jobs from 1, and is 0 for the way to exit."""
    x, y = place[0] + (14 - 12 * (loss - 1) if loss else -60), place[1] + HALF_HEIGHT
    # A later one reaches below the label of the one before.
    length = 21 + 14 * max(loss - 1, 0)
    points = [(x, y), (x, y + 6), (x, y + 12), (x, y + length)]
    return Curve(arrow, points, (x + 8, y + length - 8), "start")


class _Router:
    """Arrows leave and enter at the sides of boxes, each at a height of its own."""

    def __init__(
        self, arrows: list[Arrow], places: dict[str, Point], bends: dict[Pair, list[Point]]
    ) -> None:
        self.arrows = arrows
        self.trails = [
            [places[a.origin], *bends.get((a.origin, a.target), ()), places[a.target]]
            for a in arrows
        ]
        xs = [x for x, _ in places.values()]
        self.middle = (min(xs, default=0) + max(xs, default=0)) / 2
        self.labels: list[Point] = []
        self.crowds = Counter(
            name for arrow in arrows for name in ((arrow.origin, 0), (arrow.target, -1))
        )

    def _side(self, point: Point, other: Point) -> int:
        """1 for the right. Between points in one column, an arrow swings round the outside."""
        if abs(other[0] - point[0]) < NODE_WIDTH:
            return 1 if point[0] + other[0] >= 2 * self.middle else -1
        return 1 if other[0] > point[0] else -1

    def _ports(self) -> dict[tuple[int, int], float]:
        sides: defaultdict[tuple[Point, int], list[tuple[float, int, int]]] = defaultdict(list)
        for index, trail in enumerate(self.trails):
            for end, neighbour in ((0, trail[1]), (-1, trail[-2])):
                sides[trail[end], self._side(trail[end], neighbour)].append(
                    (neighbour[1], index, end)
                )
        ports: dict[tuple[int, int], float] = {}
        for ends in sides.values():
            gap = min(20, (NODE_HEIGHT - 16) / max(len(ends) - 1, 1))
            ports |= {
                (i, end): gap * (rank - (len(ends) - 1) / 2)
                for rank, (_, i, end) in enumerate(sorted(ends))
            }
        return ports

    def curves(self) -> list[Curve]:
        ports, curves = self._ports(), []
        for index, (arrow, trail) in enumerate(zip(self.arrows, self.trails, strict=True)):
            shifts = [ports[index, 0], *[0.0] * (len(trail) - 2), ports[index, -1]]
            points: list[Point] = []
            for (a, shift), (b, next_shift) in pairwise(zip(trail, shifts, strict=True)):
                out, back = self._side(a, b), self._side(b, a)
                start = a[0] + out * HALF_WIDTH, a[1] + shift
                end = b[0] + back * HALF_WIDTH, b[1] + next_shift
                across, down = abs(end[0] - start[0]), abs(end[1] - start[1])
                reach = 34 + down / 12 if out == back else across * 0.55
                # It goes straight on through a column.
                points += [points[-1], start, start] if points else [start]
                points += [(start[0] + out * reach, start[1]), (end[0] + back * reach, end[1]), end]
            curves.append(Curve(arrow, points, self._label_at(arrow, points)))
        return curves

    def _label_at(self, arrow: Arrow, points: list[Point]) -> Point:
        """Away from the end where more arrows meet, and clear of the labels placed before."""
        if len(points) > 4:
            return (points[3][0] + points[6][0]) / 2, points[3][1]
        leaving, coming = self.crowds[arrow.origin, 0], self.crowds[arrow.target, -1]
        if leaving == coming:
            best = 0.42
        elif max(leaving, coming) < 4:
            best = 0.5
        else:
            best = 0.8 if leaving > coming else 0.2
        spots = [
            _along(points, t)
            for t in sorted((best, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8), key=lambda t: abs(t - best))
        ]
        taken = self.labels[:MOST_LABELS]
        clear = (
            spot
            for spot in spots
            if all(abs(spot[0] - x) > 32 or abs(spot[1] - y) > 15 for x, y in taken)
        )
        self.labels.append(next(clear, spots[0]))
        return self.labels[-1]


def _along(points: list[Point], t: float) -> Point:
    weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
    x, y = (sum(w * point[k] for w, point in zip(weights, points, strict=True)) for k in (0, 1))
    return x, y
