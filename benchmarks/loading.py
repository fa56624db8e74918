"""How the time to load and check a model grows with its stations, for each common shape."""

import contextlib
import gc
import io
import random
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from measures import Effort, Row
from workloads import WrongAnswerError

from sojourn.cli.main import execute

STATIONS = 10_000
STEP = 10  # the smaller model has this many times fewer
MOST_GROWTH = 2


def _station(number: int, keys: str = "") -> str:
    # Means differ, so that no expression is found in the parser's cache.
    return f"  S{number}:\n    service: exponential(mean={1 + number / 1e6})\n    {keys}\n"


def _model(stations: Iterable[str], entry: str = "to: S0") -> str:
    return f"sources:\n  Door: {{rate: 0.05, {entry}}}\nstations:\n{''.join(stations)}"


def _names(numbers: Iterable[int]) -> str:
    return f"[{', '.join(f'S{n}' for n in numbers)}]"


def line(size: int) -> str:
    return _model(_station(n, f"to: S{n + 1}" if n + 1 < size else "") for n in range(size))


def ring(size: int) -> str:
    return _model(_station(n, f"to: {{S{(n + 1) % size}: 0.9, exit: 0.1}}") for n in range(size))


def mesh(size: int) -> str:
    """Each station sends jobs to three others, picked at random."""
    rng = random.Random(1)
    links = [
        "".join(f"S{target}: 0.3, " for target in rng.sample(range(size), 3)) for _ in range(size)
    ]
    return _model(_station(n, f"to: {{{links[n]}exit: 0.1}}") for n in range(size))


def fan(size: int) -> str:
    return _model(map(_station, range(size)), f"to: {_names(range(size))}, choose: shortest_queue")


def route(size: int) -> str:
    return (
        _model(map(_station, range(size)), "class: part")
        + f"classes: {{part: {{route: {_names(range(size))}}}}}"
    )


def forks(size: int) -> str:
    """Stages one after another, each of which forks to three stations and joins again."""
    starts = range(0, size - size % 4, 4)
    forking = [_station(n, f"choose: all\n    to: {_names(range(n + 1, n + 4))}") for n in starts]
    branches = [_station(n + branch, f"to: J{n}") for n in starts for branch in (1, 2, 3)]
    joins = "".join(
        f"  J{n}: {{to: {f'S{n + 4}' if n + 4 in starts else 'exit'}}}\n" for n in starts
    )
    return f"{_model(forking + branches)}joins:\n{joins}"


SHAPES = {
    "a line": line,
    "a ring": ring,
    "a mesh": mesh,
    "a fan": fan,
    "one route": route,
    "forks": forks,
}


def seconds_to_check(text: str) -> float:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        (path := Path(folder, "model.yaml")).write_text(text)
        gc.collect()
        started = time.process_time()
        if execute(["check", str(path)]):
            raise WrongAnswerError("`sojourn check` refused a valid model.")
        return time.process_time() - started


def _growth(name: str, shape: Callable[[int], str], effort: Effort) -> Row:
    many = STATIONS // effort.shrink
    trials = [
        [seconds_to_check(shape(size)) for size in (many, many // STEP)]
        for _ in range(min(effort.repeats, 2))
    ]
    large, small = map(min, zip(*trials, strict=True))
    title = f"`sojourn check` on {name}: CPU time per station, {many:,} against {many // STEP:,}"
    return Row(
        title,
        f"{large:.2f} s against {small:.2f} s in all",
        large / small / STEP,
        MOST_GROWTH,
        at_most=True,
    )


def loading(effort: Effort) -> list[Row]:
    # Imports are not timed, and this is large enough to need the sparse solver's.
    seconds_to_check(ring(500))
    return [_growth(name, shape, effort) for name, shape in SHAPES.items()]
