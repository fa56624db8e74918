"""The stages of staffing: survey the load, draft a timetable, improve it, and confirm it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sojourn import limits
from sojourn.errors import NoAnswerError, SojournError, plain, under
from sojourn.model.changes import with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, validate
from sojourn.model.timetable import Timetable
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.experiment import Experiment
from sojourn.runner.steady_state.pilot import Pilot
from sojourn.studies.decisions.lost_jobs import LossCheck
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.goals import goals_of
from sojourn.studies.staff.timetables.local_search import LocalSearch, Rota
from sojourn.studies.staff.timetables.marginal_effects import Neighbourhood
from sojourn.studies.staff.timetables.resource import AMPLE, Resource
from sojourn.studies.staff.timetables.sample_size import SampleSize
from sojourn.studies.staff.timetables.shift_patterns import ShiftPattern, shifts_of
from sojourn.studies.staff.timetables.smoothing import shortest_spell

SURVEY_DAYS = 100
COMPARISON_DAYS = 1000
RARE_ARRIVALS = 0.05  # a day: late intervals with fewer are left to the servers who stay on
CLEAR_MISS = -2.0  # a margin: the figure is this many half-widths on the wrong side


class TimetableSearch:
    """One search. What it has found so far is in its attributes, so Ctrl-C loses nothing.

    `plan` is the `original` model with `every`, a seed and a constant number of servers.
    """

    def __init__(
        self,
        original: Network,
        plan: Plan,
        resource: Resource,
        executor: Executor,
        *,
        require: Sequence[str],
        shifts: Sequence[object],
        fewest: int,
        most: int | None,
        replications: int | None,
    ) -> None:
        self.original, self.plan, self.resource = original, plan, resource
        self.fewest, self.most = fewest, most  # servers, in any interval
        self.replications = replications  # behind the final decisions, if the user chose
        day, experiment = Day.of(plan, resource), Experiment.of(plan, 0)
        with under("require"):
            goals = goals_of(experiment, resource, require)
        # Each evaluation measures by interval just the percentiles that are required.
        percents = [goal.address.percentile for goal in goals if goal.address.percentile]
        self.plan = plan = replace(plan, network=with_run(plan.network, percentiles=percents))
        day = replace(day, network=plan.network)
        self.losses = LossCheck(experiment, [goal.requirement for goal in goals])
        self.losses.check_question()
        self.patterns = [ShiftPattern.read(written, day) for written in shifts]
        self.evaluator = Evaluator(plan, day, goals, executor)
        self.local = LocalSearch(self.evaluator, self.most)
        self.rota: Rota | None = None  # the best so far
        self.without_shifts: Rota | None = None  # a draft, if there are shifts
        self.before: tuple[Timetable, Evaluation] | None = None  # the model's own timetable
        self.notes: list[Note] = []

    @property
    def day(self) -> Day:
        """The intervals, as far as they are known."""
        return self.evaluator.day

    def run(self) -> None:
        """Goes through every stage. Then `rota` is the answer."""
        survey, ample = self._survey()
        size = SampleSize(self.evaluator, survey, self.replications)
        chosen = self.rota = self._draft(survey, ample, size.draft_days())
        self._lengthen_warmup(chosen.servers)
        while True:
            days = size.final_days(chosen.evaluation)
            chosen = self.rota = self.local.refined(chosen.cover, chosen.starters, days)
            if not self._lengthen_warmup(chosen.servers):
                break
        fresh = self.local.evaluated(chosen.cover, chosen.starters, days, "Confirming", "fresh")
        final = self.local.repaired(fresh, days, "Confirming", "fresh", 0.0)
        series = final.evaluation.series
        self.losses.check_answer(
            lambda address: max(own.low or 0.0 for own in series[address]),
            final.evaluation.unfinished,
        )
        size.require_bounded(final.evaluation)
        self.before = self._own_timetable(min(days, COMPARISON_DAYS))
        self.rota, self.notes = final, list(self._notes(chosen, final))

    def _survey(self) -> tuple[Evaluation, int]:
        """Runs with servers to spare, for the work in each interval and for when the day ends."""
        ample = AMPLE
        while True:
            servers = np.full(self.day.count, ample)
            self._lengthen_warmup(servers)
            survey = self.evaluator.one(servers, SURVEY_DAYS, "Measuring the load")
            load = ample * survey.values(self.resource.of_servers("utilization"))
            if 3 * load.max() + 20 < ample or ample >= limits.STAFFED_SERVERS:
                break
            ample *= 4
        arrivals = survey.values(self.resource.of_jobs("arrivals"))
        if not arrivals.any():
            raise NoAnswerError(
                f"no job reaches {self.resource.name}, so there is nothing to staff. Check the "
                "`to` that leads there."
            )
        if not self.day.period:
            busy = np.flatnonzero(arrivals >= RARE_ARRIVALS * min(arrivals.max(), 1.0))
            self.evaluator.day = replace(self.day, count=1 + int(busy[-1]))
        return survey, ample

    def _draft(self, survey: Evaluation, ample: int, days: int) -> Rota:
        """First with any number in any interval, and then with the shifts that cover that."""
        free, cover = self._covers(survey, ample)
        load = ample * survey.values(self.resource.of_servers("utilization"), self.day.count)
        rough = self.local.rough(free, load)
        evaluation = self.evaluator.one(rough, SURVEY_DAYS, "Rough timetable")
        self.local.neighbourhood = Neighbourhood.of(self.day, evaluation)
        draft = self.local.refined(free, rough, days)
        if not self.patterns:
            return draft
        self.without_shifts = draft
        starters = cover.covering(np.minimum(draft.servers, cover.most))
        if starters is None:
            raise NoAnswerError(
                f"these shifts can't cover the peaks with at most {cover.most.max()} at work. "
                "Allow more."
            )
        return self.local.refined(cover, starters, days)

    def _covers(self, survey: Evaluation, ample: int) -> tuple[ShiftCover, ShiftCover]:
        """The choices without shifts, and with any. Even their most servers must be enough."""
        day, skeleton = self.day, self.resource.fewest_to_serve(self.plan)
        most = max(ample, self.fewest) if self.most is None else self.most
        fewest = np.full(day.count, self.fewest)
        if not day.period:
            fewest[-1] = max(self.fewest, skeleton)  # for those still waiting at the end
        spell = shortest_spell(day, self.plan, survey)
        # Long jobs would also make it pay to leave the first comers waiting at a closed door.
        has_arrivals = survey.values(self.resource.of_jobs("arrivals"), day.count) > 0
        on_call = has_arrivals * (skeleton if spell > 1 else 0)
        free = ShiftCover(day, [], np.minimum(np.maximum(fewest, on_call), most), most, spell)
        shifts = shifts_of(self.patterns, day)
        cover = ShiftCover(day, shifts, fewest, most) if shifts else free
        if bare := np.flatnonzero((fewest > 0) & ~cover.is_covered).tolist():
            raise NoAnswerError(
                f"no shift covers {day.labels(bare)}, when someone must be at work. Add a shift."
            )
        at_most = self.evaluator.one(cover.most, SURVEY_DAYS, "Measuring the load")
        if at_most.misses(CLEAR_MISS).any():
            raise self.local.infeasible(cover, cover.most, at_most, CLEAR_MISS)
        return free, cover

    def _lengthen_warmup(self, servers: Servers) -> bool:
        """In steady state, a pilot chooses the warm-up under this timetable. True if it grew."""
        if not self.plan.is_steady_state:
            return False
        day, evaluator = self.day, self.evaluator
        staffed = self.resource.staffed(day.network, day.timetable(servers.tolist()))
        # Days are added until the intervals are precise, so the pilot need not plan for that.
        plan = validate(with_run(staffed, precision=0.5))
        pilot = Pilot(plan, evaluator.seed, evaluator.executor)
        horizon = pilot.choose()[0].horizon
        evaluator.events += pilot.events
        if is_longer := (day.horizon.is_open or horizon.warmup > day.horizon.warmup):
            evaluator.day = replace(day, horizon=horizon)
        return is_longer

    def _own_timetable(self, days: int) -> tuple[Timetable, Evaluation] | None:
        """The timetable that the model came with, on the fresh days, if it can be compared."""
        try:
            settings = {
                "seed": self.evaluator.seed,
                "percentiles": self.plan.network.run.percentiles,
            }
            plan = validate(with_run(self.original, every=self.day.every, **settings))
            count = self.resource.count_in(plan)
            if not isinstance(count, Timetable) or count.period != self.day.period:
                return None
            plans = [self.day.measured(plan.network)]
            return count, self.evaluator.of_plans(plans, days, "The old timetable", "fresh")[0]
        except ExecutionError:
            raise
        except SojournError:
            return None  # the servers that it came with are replaced, so they need not work

    def _notes(self, chosen: Rota, final: Rota) -> Iterator[Note]:
        day, asked, name = self.day, self.plan.horizon, self.resource.name
        if final.cover.spell > 1:
            yield Note(
                "Jobs are long beside the intervals, so the timetable keeps a rise and a fall at "
                f"least {final.cover.spell} intervals apart. To plan the shifts that people "
                "really work, give them.",
                "method",
                name,
            )
        if added := np.flatnonzero(final.servers > chosen.servers).tolist():
            yield Note(
                f"The fresh days showed a miss, so servers were added at {day.labels(added)}, and "
                "those days were run again.",
                subject=name,
            )
        if day.period and (day.horizon.warmup, day.horizon.until) != (asked.warmup, asked.until):
            yield Note(
                f"Each replication warms up for {plain(day.horizon.warmup)} and then measures "
                f"{day.days_per_replication} whole periods of {plain(day.period)}.",
                "method",
            )
        arrivals = final.evaluation.values(self.resource.of_jobs("arrivals"))
        if late := float(arrivals[day.count :].sum()):
            yield Note(
                f"On average {plain(late, 2)} jobs a day come after the last interval, and are "
                "not judged.",
                subject=name,
            )
