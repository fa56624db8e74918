"""The harder test: a model of the log's earlier days, against the last ones, which it never saw."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from sojourn.errors import SojournError
from sojourn.runner.execution.executor import Executor
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.observed import LOSSES, log_figures
from sojourn.studies.fit.checking.record import HELD_BACK
from sojourn.studies.fit.checking.resampling import of_another_log
from sojourn.studies.fit.checking.rule import FEWEST_OBSERVED, FigurePair
from sojourn.studies.fit.checking.simulated import ModelRun
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.pipeline import fit_model

FEWEST_DAYS = 6


def held_back_pairs(
    evidence: Evidence, run: ModelRun, whole: Mapping[Address, FigurePair], executor: Executor
) -> tuple[int, list[FigurePair]]:
    """How many days were held back, and their figures. `whole` has those of all the days.

    It is the last third, in whole weeks if the weekdays differ. None are held back where cases
    outlast a day, since the days are then not separate.
    """
    fit, grid, log = run.fit, evidence.grid, evidence.log
    in_a_cycle = 7 if grid.period.week else 1
    cycles = len(grid.edges) // in_a_cycle
    if not fit.stations or len(grid.edges) < FEWEST_DAYS or cycles < 2 or evidence.outlasts:
        return 0, []
    held = max(cycles // 3, 1) * in_a_cycle
    try:
        earlier = of_another_log(evidence, log.take_days(grid.days[:-held]), fit)
        later = of_another_log(evidence, log.take_days(grid.days[-held:]), fit)
        settings = {"seed": run.result.seed, "replications": run.result.replications}
        forecast = ModelRun.of(
            fit_model(replace(earlier, is_forecast=True), fit.log), executor, **settings
        )
    except SojournError:  # one side has too few rows for a model
        return 0, []
    # Both sides are shorter than the log, and the luck of each widens the gap.
    wider = math.sqrt(grid.periods / earlier.grid.periods + grid.periods / later.grid.periods)
    # A week that was logged only in part has no volume to compare.
    is_whole = all((side.grid.exposure > 0)[grid.exposure > 0].all() for side in (earlier, later))
    tested, pairs = ("wait", *LOSSES, *["arrivals"] * is_whole), []
    for address, seen in log_figures(later).items():
        figure = forecast.figure(address) if address in whole else None
        is_tested = address.name in tested and seen.size >= FEWEST_OBSERVED
        if is_tested and figure and figure.value is not None:
            own = whole[address]
            noise = own.noise * wider
            pairs.append(FigurePair(address, seen.value, figure.value, noise, own.floor, HELD_BACK))
    return held * bool(pairs), pairs
