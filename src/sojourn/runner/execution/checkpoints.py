"""One experiment's finished batches in the folder of `--out`, a few seconds' worth to a file."""

from __future__ import annotations

import base64
import re
import time
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import fields
from typing import Any

import numpy as np

from sojourn.engine.fields import NOISE_FIELDS
from sojourn.runner.batches import BatchTask
from sojourn.runner.execution.executor import Executor, Poll
from sojourn.runner.execution.folder import Folder, fingerprint
from sojourn.runner.experiment import Experiment
from sojourn.statistics.moments import Moments
from sojourn.statistics.noise.groups import BatchNoise
from sojourn.statistics.sample import BatchSums

SAVE_EVERY = 1.0  # seconds
MOST_CELLS_UNSAVED = 100_000
_RECORDS = {record.__name__: record for record in (BatchSums, BatchNoise, Moments)}
# Part of each file's name, so that a file with other fields is never taken for one of these.
_FIELDS = {name: [field.name for field in fields(record)] for name, record in _RECORDS.items()}


def _packed(value: Any) -> Any:
    """Plain JSON that keeps every bit of every number."""
    if isinstance(value, np.ndarray):
        text = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return ["array", value.dtype.str, value.shape, text]
    if isinstance(value, BatchSums | BatchNoise | Moments):
        parts = (getattr(value, field.name) for field in fields(value))
        return [type(value).__name__, *map(_packed, parts)]
    if isinstance(value, dict):
        return ["dict", *map(_packed, value.items())]
    if isinstance(value, tuple):
        return ["tuple", *map(_packed, value)]
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    kind, *parts = data
    if kind == "array":
        dtype, shape, text = parts
        return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).reshape(shape).copy()
    items = tuple(map(_unpacked, parts))
    return items if kind == "tuple" else dict(items) if kind == "dict" else _RECORDS[kind](*items)


def resumed(
    folder: Folder, executor: Executor, tasks: Sequence[BatchTask], report: Poll
) -> Generator[BatchSums, None, None]:
    """The tasks' batches, in order. Those that the folder lacks are run, and are kept there."""
    by_experiment: dict[int, list[BatchTask]] = {}
    for task in tasks:
        by_experiment.setdefault(id(task.experiment), []).append(task)
    kept = {
        key: Checkpoints(folder, own[0].experiment, own[0].indices.start, own[-1].indices.stop)
        for key, own in by_experiment.items()
    }
    missing = [task for task in tasks if task.indices not in kept[id(task.experiment)].files]
    try:
        with closing(executor.each(missing, report)) as fresh:
            for task in tasks:
                checkpoints = kept[id(task.experiment)]
                if task.indices in checkpoints.files:
                    batch = checkpoints.take(task.indices) or task(report)
                else:
                    batch = next(fresh)
                    checkpoints.put(task.indices, batch)
                if task is by_experiment[id(task.experiment)][-1]:
                    checkpoints.save()
                yield batch
            next(fresh, None)  # closed before its end, it would stop the workers
    finally:
        for checkpoints in kept.values():
            checkpoints.save()


class Checkpoints:
    """A file named FIRST-STOP.json holds consecutive batches of those replications."""

    def __init__(self, folder: Folder, experiment: Experiment, start: int, stop: int) -> None:
        """Looks only for the replications from `start` up to `stop`."""
        self.folder = folder
        kind = "series" if experiment.is_pilot else experiment.noise and NOISE_FIELDS
        self.home = f"batches/{fingerprint(experiment.plan, _FIELDS, experiment.seed, kind)}"
        self.files: dict[range, str] = {}
        self._open: tuple[str, dict[range, Any]] = "", {}
        self._unsaved: list[tuple[int, int, Any]] = []
        self._cells = 0
        self._saved_at = time.monotonic()
        for name in folder.names(self.home):
            span = re.fullmatch(r"(\d+)-(\d+)\.json", name)
            if span and int(span[1]) < stop and int(span[2]) > start:
                self.files |= dict.fromkeys(self._contents(name), name)

    def _contents(self, name: str) -> dict[range, Any]:
        if self._open[0] != name:
            entries = self.folder.read(f"{self.home}/{name}") or ()
            self._open = name, {range(first, stop): batch for first, stop, batch in entries}
        return self._open[1]

    def take(self, indices: range) -> BatchSums | None:
        """None if its file has gone since the folder was looked through."""
        batch: BatchSums | None = _unpacked(self._contents(self.files[indices]).get(indices))
        return batch

    def put(self, indices: range, batch: BatchSums) -> None:
        """Keeps a batch, which reaches the disk with the next `save`."""
        if self._unsaved and self._unsaved[-1][1] != indices.start:
            self.save()
        self._unsaved.append((indices.start, indices.stop, _packed(batch)))
        self._cells += batch.amounts.size + sum(bins.size for bins, _ in batch.histograms.values())
        if batch.noise is not None and batch.noise.by_interval is not None:
            self._cells += batch.noise.by_interval.size
        if self._cells > MOST_CELLS_UNSAVED or time.monotonic() - self._saved_at > SAVE_EVERY:
            self.save()

    def save(self) -> None:
        """Writes what is unsaved, and lets go of what was read."""
        if self._unsaved:
            self.folder.write(
                f"{self.home}/{self._unsaved[0][0]}-{self._unsaved[-1][1]}.json", self._unsaved
            )
        self._unsaved, self._cells, self._saved_at, self._open = [], 0, time.monotonic(), ("", {})
