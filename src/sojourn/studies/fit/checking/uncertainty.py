"""How much the model's figures owe to the luck of the log, found by fitting it again and again."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from sojourn.errors import SojournError
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.student import t_factor
from sojourn.studies.fit.checking.observed import Observed
from sojourn.studies.fit.checking.record import FitUncertainty
from sojourn.studies.fit.checking.resampling import HalfSamples, bounded, of_another_log
from sojourn.studies.fit.checking.rule import FEWEST_OBSERVED, around
from sojourn.studies.fit.checking.simulated import ModelRun
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.pipeline import fit_model

REFITS = 6, 16
WORK = 600_000  # in all the refits, counted in rows
WORK_OF_A_STATION = 3_000  # or of a class at one
LOGS_SIMULATED = 20  # for each refit, so that the simulation adds little to the spread
MOST_VISITS_SIMULATED = 150_000
CYCLES_TO_A_WARMUP = 8


def uncertainty(
    evidence: Evidence,
    run: ModelRun,
    seen: Mapping[Address, Observed],
    executor: Executor,
    progress: Progress,
) -> FitUncertainty | None:
    """A range for each of these figures. None if the log is too small to be resampled."""
    fit, result = run.fit, run.result
    if not fit.stations or evidence.log.visits.is_entry.sum() < 2 * FEWEST_OBSERVED:
        return None
    sample = bounded(evidence, fit)
    halves, rows = HalfSamples.of(sample), len(sample.log.visits)
    involved, degrees = halves.reach()
    subjects = {address.subject for address in seen}
    count = int(np.clip(WORK // (rows + WORK_OF_A_STATION * len(subjects)), *REFITS))
    logs = min(LOGS_SIMULATED, MOST_VISITS_SIMULATED / rows)
    settings = _run_settings(run, logs * sample.grid.periods)
    rng, runs = np.random.default_rng(result.seed), []
    for done in range(count if degrees else 0):
        progress("Refitting on resampled logs", done, count)
        with suppress(SojournError):  # a resample may lack what a model needs
            refit = fit_model(of_another_log(sample, halves.draw(rng), fit), fit.log)
            runs.append(ModelRun.of(refit, executor, **settings))
    # A variance falls in proportion to the data behind it.
    scale = rows / len(evidence.log.visits) / (involved or 1)
    ranges: dict[Address, Estimate] = {}
    unseen: dict[Address, Estimate] = {}
    for address, own in seen.items():
        figure = run.figure(address)
        found = (each.figure(address) for each in runs)
        values = np.array([each.value for each in found if each and each.value is not None])
        if figure is None or figure.value is None or len(values) <= max(count / 2, 2):
            continue
        variance = scale * float(np.var(np.log(values + own.floor), ddof=1))
        spread = math.hypot(math.sqrt(variance), run.error(figure) / (figure.value + own.floor))
        # The variance is itself uncertain, both from the log's few cells and from the few refits.
        joint = max(round(1 / (1 / degrees + 1 / (len(values) - 1))), 1)
        if (reach := t_factor(result.confidence, joint) * spread) < math.log(1e6):
            ranges[address] = Estimate(
                figure.value, *around(address, figure.value, reach, own.floor)
            )
            unseen |= {} if address in fit.comparison else {address: figure}
    return FitUncertainty(len(runs), halves.noun, ranges, unseen) if ranges else None


def _run_settings(run: ModelRun, cycles: float) -> dict[str, Any]:
    """The same for every refit, so that all get the same random numbers."""
    horizon, length = run.plan.horizon, run.fit.period.closes
    settings: dict[str, Any] = {"seed": run.result.seed}
    each = run.cycles
    if horizon.warmup:
        # Where days are nearly separate, one warm-up serves several.
        each = each if run.is_long else min(CYCLES_TO_A_WARMUP, math.ceil(cycles))
        settings |= {"warmup": horizon.warmup, "until": horizon.warmup + each * length}
    return settings | {"replications": max(round(cycles / each), 1)}
