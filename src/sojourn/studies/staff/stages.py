"""The stages of staffing: survey the load, draft a timetable, improve it, and confirm it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sojourn import limits
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.changes import with_run
from sojourn.model.distributions.base import Floats
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, validate
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.steady_state.pilot import Pilot
from sojourn.statistics.caveats import ADJUSTED
from sojourn.studies.decisions.lost_jobs import LossCheck
from sojourn.studies.staff.timetables import closings
from sojourn.studies.staff.timetables.closings import RARE_ARRIVALS
from sojourn.studies.staff.timetables.covering import ShiftCover, Skeleton
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import FEWEST_REPLICATIONS, Evaluation, Evaluator
from sojourn.studies.staff.timetables.goals import goals_of
from sojourn.studies.staff.timetables.local_search import LocalSearch
from sojourn.studies.staff.timetables.old_timetables import OldTimetables, old_timetables
from sojourn.studies.staff.timetables.resource import AMPLE
from sojourn.studies.staff.timetables.rota import Rota
from sojourn.studies.staff.timetables.rough import rough_timetable
from sojourn.studies.staff.timetables.sample_size import SampleSize, affordable_days
from sojourn.studies.staff.timetables.skills import Workload, workloads
from sojourn.studies.staff.timetables.smoothing import shortest_spell
from sojourn.studies.staff.timetables.unmet import require_met
from sojourn.studies.staff.timetables.workforce import ShiftMenu, StaffedTeam

SURVEY_DAYS = 100
COMPARISON_DAYS = 1000
FEW_LATE = 0.01  # of the jobs
CLEAR_MISS = -2.0  # a margin: the figure is this many half-widths on the wrong side
STAYING = Note(
    "At closing time, those on duty stay until nobody is waiting. That counts as overtime.",
    "remark",
)


class TimetableSearch:
    """One search. What it has found so far is in its attributes, so Ctrl-C loses nothing.

    `plan` is the `original` model with `every`, a seed and a constant number in each team.
    `require` holds in each interval, and `overall` for the whole day. `shifts` is asked for the
    menu once the day's length is known.
    """

    def __init__(
        self,
        original: Network,
        plan: Plan,
        teams: Sequence[StaffedTeam],
        executor: Executor,
        *,
        require: Sequence[str],
        overall: Sequence[str] = (),
        shifts: Callable[[Day], ShiftMenu] | None = None,
        replications: int | None = None,
    ) -> None:
        self.original, self.shifts = original, shifts
        self.replications = replications  # behind the final decisions, if the user chose
        day, experiment = Day.of(plan, teams), Experiment.of(plan, 0)
        goals, whole = goals_of(experiment, day, require, overall)
        # Each evaluation measures by interval just the percentiles that are required.
        percents = {goal.address.percentile for goal in goals if goal.address.percentile}
        self.plan = replace(plan, network=with_run(plan.network, percentiles=sorted(percents)))
        self.losses = LossCheck(experiment, [goal.requirement for goal in (*goals, *whole)])
        self.losses.check_question()
        self.losses_by_interval = LossCheck(experiment, [goal.requirement for goal in goals])
        day = replace(day, network=self.plan.network)
        self.evaluator = Evaluator(self.plan, day, goals, whole, executor)
        self.rota: Rota | None = None  # the best so far
        self.without_shifts: Rota | None = None  # a draft, if there are shifts
        self.before: OldTimetables | None = None
        self.notes: list[Note] = []

    @property
    def day(self) -> Day:
        """The intervals, as far as they are known."""
        return self.evaluator.day

    def run(self) -> None:
        """Goes through every stage. Then `rota` is the answer."""
        evaluator = self.evaluator
        survey, ample = self._survey()
        size = SampleSize(evaluator, survey, self.replications)
        work = workloads(self.day, self.plan, survey, self._busy(survey, ample, self.day.count))
        evaluator.day = closings.with_closings(evaluator, work, survey)
        free, cover = self._covers(survey, work, ample)
        rough = rough_timetable(evaluator, free, work, size.rough_days())
        local = LocalSearch(
            evaluator, size, evaluator.one(rough, size.rough_days(), "Rough timetable")
        )
        evaluator.days_to_follow = 2 * local.final_days
        self.rota, starters = local.refined(free, rough.ravel(), size.draft_days(), cover is free)
        if cover is not free:
            self.without_shifts = self.rota
            starters = _covering(cover, free.servers(starters))
            self.rota, starters = local.refined(cover, starters, size.draft_days())
        self._lengthen_warmup(cover.servers(starters))
        while True:
            days = evaluator.days_to_follow = size.final_days(self.rota.evaluation)
            self.rota, starters = local.refined(
                cover, starters, size.search_days(self.rota.evaluation, self.rota.servers)
            )
            if not self._lengthen_warmup(cover.servers(starters)):
                break
        evaluator.days_to_follow = 0
        fresh = local.evaluated(cover, starters, days, "Confirming", "fresh")
        final = local.repaired(
            local.rearranged(fresh, self.rota, days), days, "Confirming", "fresh"
        )
        final = replace(final, starters=cover.joined(final.starters))
        require_met(evaluator, cover, final.servers, final.evaluation)
        self._check_losses(final.evaluation)
        size.require_bounded(final.evaluation)
        self.before = old_timetables(evaluator, self.original, min(days, COMPARISON_DAYS))
        self.rota, self.notes = final, [*self._notes(fresh, final), *self._unserved(work, final)]

    def _survey(self) -> tuple[Evaluation, int]:
        """Runs with servers to spare, for the work in each interval and for when the day ends."""
        evaluator, ample, days = self.evaluator, AMPLE, FEWEST_REPLICATIONS
        self._lengthen_warmup(np.full(self.day.shape, ample))
        while True:
            survey = evaluator.one(np.full(self.day.shape, ample), days, "Measuring the load")
            enough = min(SURVEY_DAYS, affordable_days(evaluator, survey) // 8)
            peak = self._busy(survey, ample).max(initial=0.0) if survey.series else ample
            if 3 * peak + 20 >= ample and ample < limits.STAFFED_SERVERS:
                ample *= 4
                self._lengthen_warmup(np.full(self.day.shape, ample))
            elif days < enough and self.plan.is_random:
                days = enough
            else:
                break
        arrivals = self._arrivals(survey)
        for team, own in zip(self.day.teams, arrivals, strict=True):
            if not own.any():
                cause = "no job reaches {}, so there is nothing to staff. Check the routes to it."
                raise NoAnswerError(self.original.words.say(cause, team.resource.name))
        if not self.day.period:
            is_busy = arrivals >= RARE_ARRIVALS * arrivals.max(axis=1, keepdims=True).clip(0, 1)
            evaluator.day = replace(self.day, count=1 + int(np.nonzero(is_busy)[1].max()))
        return survey, ample

    def _arrivals(self, evaluation: Evaluation) -> Floats:
        addresses = (team.resource.of_jobs("arrivals") for team in self.day.teams)
        return np.array([evaluation.values(address) for address in addresses])

    def _busy(self, survey: Evaluation, ample: int, count: int | None = None) -> Floats:
        """The offered load, by team and interval. It lags the arrivals, as the work does."""
        addresses = (team.resource.of_servers("utilization") for team in self.day.teams)
        return ample * np.array([survey.values(address, count) for address in addresses])

    def _covers(
        self, survey: Evaluation, work: Sequence[Workload], ample: int
    ) -> tuple[ShiftCover, ShiftCover]:
        """The choices without shifts, and with any. Even their most servers must be enough."""
        day = self.day
        menu = self.shifts(day) if self.shifts else ShiftMenu()
        spells = [shortest_spell(team.resource, day, self.plan, survey) for team in day.teams]

        def cover_of(menu: ShiftMenu) -> ShiftCover:
            on_shifts = {shift.team for shift in menu.columns}
            skeletons = []
            for own in work:
                # Long jobs would make it pay to leave the first comers waiting at a closed door.
                is_on_call = all(spells[at] > 1 and at not in on_shifts for at in own.teams)
                is_covered = menu.covers(own.teams, day.count, bool(day.period))
                is_manned = is_on_call | (closings.must_be_manned(self.evaluator, own) & is_covered)
                is_needed = (own.has_arrivals & is_manned) | closings.needed_at_closing(day, own)
                skeletons.append(Skeleton(own.teams, own.skeleton * is_needed))
            return ShiftCover(day, menu, skeletons, spells, ample, self.evaluator.executor.progress)

        free = cover_of(ShiftMenu())
        cover = cover_of(menu) if menu.columns else free
        is_bare = ((free.fewest > 0) & ~cover.is_covered)[[bool(own.fewest) for own in day.teams]]
        is_bare = is_bare.any(axis=0)
        for teams, fewest in cover.skeletons:
            is_bare |= (fewest > 0) & ~cover.is_covered[list(teams)].any(axis=0)
        if bare := np.flatnonzero(is_bare).tolist():
            raise NoAnswerError(
                f"no shift covers {day.labels(bare)}, when someone must be at work. Add a shift."
            )
        days = survey.replications * day.days_per_replication
        at_most = self.evaluator.one(cover.most, days, "Measuring the load")
        require_met(self.evaluator, cover, cover.most, at_most, CLEAR_MISS)
        return free, cover

    def _check_losses(self, final: Evaluation) -> None:
        """A limit on the day's losses would let a quiet interval lose most of its jobs."""
        self.losses_by_interval.check_answer(
            lambda address: max(own.low or 0.0 for own in final.series[address]), final.unfinished
        )
        self.losses.check_answer(lambda address: final.whole[address].low or 0.0, final.unfinished)

    def _lengthen_warmup(self, servers: Servers) -> bool:
        """In steady state, a pilot chooses the warm-up under this timetable. True if it grew."""
        if not self.plan.is_steady_state:
            return False
        day, evaluator = self.day, self.evaluator
        staffed = day.staffed(day.network, servers)
        # Days are added until the intervals are precise, so the pilot need not plan for that.
        plan = validate(with_run(staffed, precision=0.5))
        pilot = Pilot(plan, evaluator.seed, evaluator.executor)
        horizon = pilot.choose()[0].horizon
        evaluator.events += pilot.events
        if is_longer := (day.horizon.is_open or horizon.warmup > day.horizon.warmup):
            evaluator.day = replace(day, horizon=horizon)
        return is_longer

    def _notes(self, chosen: Rota, final: Rota) -> Iterator[Note]:
        day, asked = self.day, self.plan.horizon
        for place, team in enumerate(day.teams):
            yield from self._team_notes(place, team.resource.name, chosen, final)
        if day.closings:
            yield STAYING
        if final.evaluation.is_adjusted:
            yield ADJUSTED
        if day.period and (day.horizon.warmup, day.horizon.until) != (asked.warmup, asked.until):
            yield Note(
                f"Each replication warms up for {plain(day.horizon.warmup)} and then measures "
                f"{day.days_per_replication} whole periods of {plain(day.period)}.",
                "method",
            )
        arrivals = self._arrivals(final.evaluation)[:, day.count :].sum(axis=1)
        if late := float(arrivals.max()):
            yield Note(
                f"On average {plain(late, 2)} {day.network.words.job.many} a day come after the "
                "last interval, and are not judged.",
                "remark" if late < FEW_LATE * self._arrivals(final.evaluation).sum() else "warning",
                day.teams[int(arrivals.argmax())].resource.name,
            )

    def _unserved(self, work: Sequence[Workload], final: Rota) -> Iterator[Note]:
        """A target on all jobs together can be met while some kind, or some hour, gets nobody."""
        for own in work:
            is_empty = own.has_arrivals & (
                final.servers[list(own.teams)].sum(axis=0) < own.skeleton
            )
            is_judged = any(goal.address.subject in own.subjects for goal in self.evaluator.goals)
            if is_empty.any() and not is_judged and (self.evaluator.overall or work[1:]):
                resource = self.day.teams[own.teams[0]].resource
                jobs = listing(own.subjects)
                yield Note(
                    f"Nobody who can serve {jobs} is at work at "
                    f"{self.day.labels(np.flatnonzero(is_empty).tolist())}, although "
                    f"{self.day.network.words.job.many} come then. To prevent that, require "
                    f"something of {jobs} in each interval.",
                    subject=resource.name,
                )

    def _team_notes(self, place: int, name: str, chosen: Rota, final: Rota) -> Iterator[Note]:
        day = self.day
        whose = f" for {name}" if day.teams[1:] else ""
        say = day.network.words.at(name).say
        if (spell := final.cover.spells[place]) > 1:
            yield Note(
                say(
                    "Jobs are long beside the intervals, so the timetable{} keeps a rise and a "
                    "fall at least {} intervals apart. To plan the shifts that people really "
                    "work, give them.",
                    whose,
                    spell,
                ),
                "remark",
                name,
            )
        if added := np.flatnonzero(final.servers[place] > chosen.servers[place]).tolist():
            yield Note(
                say(
                    "The fresh days showed a miss, so servers were added{} at {}, and those days "
                    "were run again.",
                    whose,
                    day.labels(added),
                ),
                "method",
                name,
            )


def _covering(cover: ShiftCover, servers: Servers) -> Servers:
    starters = cover.covering(servers)
    if starters is None:
        raise NoAnswerError(
            "these shifts can't keep the fewest needed at work without passing the most allowed, "
            "or the people available. Allow more, or add a shift."
        )
    return starters
