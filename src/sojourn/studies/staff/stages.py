"""The stages of staffing: survey the load, draft a timetable, improve it, and confirm it on fresh days."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, NoAnswerError, SojournError, listing, plain, under
from sojourn.model.changes import with_run
from sojourn.model.distributions.base import Floats
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, validate
from sojourn.model.timetable import Timetable
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.experiment import Experiment
from sojourn.runner.precision import budget_of
from sojourn.runner.steady_state.pilot import Pilot
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.studies.decisions.formulas import Requirement, Vocabulary, percentile_of
from sojourn.studies.decisions.losses import Losses
from sojourn.studies.run.search import Interrupted
from sojourn.studies.staff import conclusion
from sojourn.studies.staff.record import Staffing
from sojourn.studies.staff.timetables.day import AMPLE, Day, Team
from sojourn.studies.staff.timetables.evidence import Evidence, require_bounded, unbounded
from sojourn.studies.staff.timetables.judging import Figures, Judge, Servers
from sojourn.studies.staff.timetables.local_search import Reach, Search, Tried
from sojourn.studies.staff.timetables.roster import Roster
from sojourn.studies.staff.timetables.shifts import Pattern, shifts_of
from sojourn.studies.staff.timetables.steadiness import shortest_spell

SURVEY_DAYS = 100
DRAFT_DAYS = 200
COMPARISON_DAYS = 1000
MOST_DAYS = 3000
FULL_RUNS = 8  # about how many runs of the final size a search costs, for sharing out the budget
HALF_WIDTH = 0.035  # in the target's scale: 0.7 points for a service level of 80%
RARE_ARRIVALS = 0.05  # a day: late intervals with fewer are left to the servers who stay on
LONGEST_REACH = 12


def goals_of(plan: Plan, team: Team, texts: Sequence[str]) -> list[tuple[Requirement, float]]:
    if not texts:
        raise InputError("give at least one requirement, such as 'service_level >= 80%'.")
    vocabulary, goals = Vocabulary(Experiment.of(plan, 0), subject=team.station or team.name), []
    for requirement in map(vocabulary.requirement, texts):
        column = requirement.figure.column
        if column is None:
            raise InputError(
                f"'{requirement.text}' must compare one metric with a number, as in 'wait <= 2'."
            )
        if percentile := percentile_of(column):
            key, share = ("target_wait", "service_level")
            if percentile[0].metric == "response":
                key, share = "target_response", "on_time_fraction"
            raise InputError(
                f"percentiles are not measured by interval. Set {column.subject.node}'s {key} to "
                f"{requirement.limit.text}, and require '{share} >= {plain(percentile[1])}%'."
            )
        if not METRICS[column.metric].by_interval:
            choices = listing(
                (name for name, metric in METRICS.items() if metric.by_interval), "or", most=20
            )
            raise InputError(f"{column.metric} is not measured by interval. Choose from {choices}.")
        goals.append((requirement, requirement.target(plan, {})))
    return goals


class Staffer:
    def __init__(
        self,
        original: Network,
        plan: Plan,
        team: Team,
        require: Sequence[str],
        shifts: Sequence[object],
        bounds: tuple[int, int | None],
        executor: Executor,
    ) -> None:
        """`plan` is the model with `every`, a seed and a constant number of servers."""
        self.original, self.plan, self.team = original, plan, team
        self.fewest, self.most = bounds
        day = Day.of(plan, team)
        self._require_few_intervals(day.count)
        with under("require"):
            goals = goals_of(plan, team, require)
        self.losses = Losses(Experiment.of(plan, 0), [requirement for requirement, _ in goals])
        self.losses.check_question()
        self.patterns = [Pattern.read(written, day) for written in shifts]
        assert plan.network.run.seed is not None
        self.judge = Judge(day, goals, executor, plan.network.run.seed)
        self.judge.is_random, self.judge.is_long_run = plan.is_random, plan.is_steady_state
        self.so_far: tuple[Roster, Tried] | None = None

    @property
    def day(self) -> Day:
        return self.judge.day

    def run(self, replications: int | None) -> Staffing:
        started = time.perf_counter()
        try:
            with self.plan.network.origin.locating():
                staffing = self._search(replications)
        except KeyboardInterrupt:
            raise Interrupted(self._partial(started)) from None
        return self._with_costs(staffing, started)

    def _with_costs(self, staffing: Staffing, started: float) -> Staffing:
        staffing.days_simulated, staffing.events = self.judge.days, self.judge.events
        staffing.wall_time = time.perf_counter() - started
        return staffing

    def _partial(self, started: float) -> Staffing | None:
        if self.so_far is None:
            return None
        staffing = conclusion.staffing_of(self.original, self.judge, *self.so_far)
        staffing.partial = True
        staffing.notes.insert(
            0, "Partial: this is the timetable that the search had reached. It is not confirmed."
        )
        return self._with_costs(staffing, started)

    def _search(self, replications: int | None) -> Staffing:
        judge = self.judge
        unhurried, ample = self._survey()
        load = ample * unhurried.values(f"{self.team.name}.utilization", self.day.count)
        evidence = Evidence(judge, unhurried)
        evidence.require(self._most_days(unhurried, replications), self.day.days_per_replication)
        most = max(ample, self.fewest) if self.most is None else self.most
        fewest = np.full(self.day.count, self.fewest)
        fewest[-1] = max(self.fewest, 0 if self.day.period else self._skeleton_staff())
        spell = shortest_spell(self.day, self.plan, unhurried)
        # Long jobs would also make it pay to leave the first comers waiting at a closed door.
        on_call = (
            (self._arrivals(unhurried)[: self.day.count] > 0) * (spell > 1) * self._skeleton_staff()
        )
        roster = free = Roster(
            self.day, [], np.minimum(np.maximum(fewest, on_call), most), most, spell
        )
        if self.patterns:
            roster = Roster(self.day, shifts_of(self.patterns, self.day), fewest, most)
        self._require_within_reach(roster, fewest)
        search = Search(judge, Reach(1, 2), self._stuck)
        rough = search.rough(free, load)
        search.reach = self._reach(judge.one(rough, SURVEY_DAYS, "Rough timetable"))
        draft_days = min(DRAFT_DAYS, (replications or DRAFT_DAYS) * self.day.days_per_replication)
        tried = unbound = search.refine(free, rough, draft_days, rounds=3)
        if self.patterns:
            starters = roster.covering(np.minimum(tried.servers, roster.most))
            if starters is None:
                raise NoAnswerError(
                    f"these shifts can't cover the peaks with at most {most} at work. Allow more."
                )
            tried = search.refine(roster, starters, draft_days, rounds=3)
        self.so_far = roster, tried
        self._settle(tried.servers)
        while True:
            days = self._days_needed(tried.figures, evidence, replications)
            tried = search.refine(roster, tried.starters, days, rounds=3)
            self.so_far = roster, tried
            if not self._settle(tried.servers):
                break
        fresh = replace(tried, figures=judge.one(tried.servers, days, "Confirming", "fresh"))
        final = search.repaired(roster, fresh, days, "Confirming", "fresh", 0.0)
        series, left = final.figures.series, final.figures.left_over
        self.losses.check_answer(
            lambda address: max(own.low or 0.0 for own in series[address]), left
        )
        require_bounded(judge, final.figures)
        staffing = conclusion.staffing_of(self.original, judge, roster, final)
        if self.patterns:
            staffing.hours_without_shifts = conclusion.in_hours(self.day, unbound.cost(free))
        self._compare_with_original(staffing, min(days, COMPARISON_DAYS))
        staffing.notes += self._notes(tried, final, roster)
        return staffing

    def _skeleton_staff(self) -> int:
        """The fewest with whom any job can be served, such as those still waiting at the end of the day."""
        if self.team.has_cover(self.plan):
            return 0
        visits = (
            visit for station in self.plan.parts.stations for visit in station.visits.values()
        )
        units = (dict(visit.uses + visit.acquire).get(self.team.name, 1) for visit in visits)
        return int(max(units, default=1))

    def _survey(self) -> tuple[Figures, int]:
        """Runs with servers to spare, for the work in each interval and for when the day ends."""
        name, ample = self.team.name, AMPLE
        while True:
            servers = np.full(self.day.count, ample)
            self._settle(servers)
            figures = self.judge.one(servers, SURVEY_DAYS, "Measuring the load")
            intervals = len(figures.series[f"{name}.utilization"])
            load = ample * figures.values(f"{name}.utilization", intervals)
            if 3 * load.max() + 20 < ample or ample >= limits.STAFFED_SERVERS:
                break
            ample *= 4
        arrivals = self._arrivals(figures)
        if not arrivals.any():
            raise NoAnswerError(
                f"no job reaches {name}, so there is nothing to staff. Check the `to` that leads there."
            )
        if not self.day.period:
            count = 1 + int(
                np.flatnonzero(arrivals >= RARE_ARRIVALS * min(arrivals.max(), 1.0))[-1]
            )
            self._require_few_intervals(count)
            self.judge.day = replace(self.day, count=count)
        return figures, ample

    def _arrivals(self, figures: Figures) -> Floats:
        address = f"{self.team.station or 'system'}.arrivals"
        return figures.values(address, len(figures.series[address]))

    def _require_few_intervals(self, count: int) -> None:
        if count > limits.STAFFED_INTERVALS:
            cause = f"it makes {count:,} intervals, and at most {limits.STAFFED_INTERVALS:,} can be staffed."
            raise InputError(f"{cause} Make them longer.", ("every",))

    def _settle(self, servers: Servers) -> bool:
        """For a steady state, has a pilot choose the warm-up under this timetable. True if it had to be lengthened."""
        if not self.plan.is_steady_state:
            return False
        day = self.day
        # Days are added until the intervals are precise, so the pilot need not lengthen the replications for that.
        plan = validate(
            with_run(self.team.staffed(day.network, day.timetable(servers.tolist())), precision=0.5)
        )
        pilot = Pilot(plan, self.judge.seed, self.judge.executor)
        horizon = pilot.choose()[0].horizon
        self.judge.events += pilot.events
        if is_longer := (day.horizon.is_open or horizon.warmup > day.horizon.warmup):
            self.judge.day = replace(day, horizon=horizon)
        return is_longer

    def _require_within_reach(self, roster: Roster, fewest: Servers) -> None:
        if bare := np.flatnonzero((fewest > 0) & ~roster.is_covered).tolist():
            labels = listing(conclusion.periods_of(self.day)[index].label for index in bare)
            raise NoAnswerError(
                f"no shift covers {labels}, when someone must be at work. Add a shift."
            )
        figures = self.judge.one(roster.most, SURVEY_DAYS, "Measuring the load")
        if figures.misses(margin=-2.0).any():
            raise self._stuck(replace(figures, slack=figures.spare(-2.0)), roster.most)

    def _stuck(self, figures: Figures, servers: Servers) -> NoAnswerError:
        row = int(figures.slack.min(axis=1).argmin())
        requirement, missed = self.judge.goals[row][0], np.flatnonzero(figures.slack[row] < 0)
        periods = conclusion.periods_of(self.day)
        if self.patterns and (
            bare := [periods[index].label for index in missed if not servers[index]]
        ):
            return NoAnswerError(
                f"no shift covers {listing(bare)}, where '{requirement.text}' is missed. Add a shift."
            )
        worst = int(figures.slack[row].argmin())
        value = figures.at(requirement.figure.text, worst).value
        seen = (
            ""
            if value is None
            else f", {requirement.figure.text} is {plain(value, 3)} at {periods[worst].label}"
        )
        cure = "Relax it, or look for the cause elsewhere in the model."
        if self.most is not None and servers[worst] >= self.most:
            cure = "Allow more servers, or relax it."
        where = listing(periods[index].label for index in missed)
        return NoAnswerError(
            f"no timetable was found that meets '{requirement.text}' at {where}. Even with {servers[worst]} servers"
            f"{seen or ' it is missed'}. {cure}"
        )

    def _reach(self, figures: Figures) -> Reach:
        """A server helps those who came up to a wait earlier, and its lack is felt for a few stays afterwards."""
        subject, count = self.team.station or "system", self.day.count
        wait, stay = (
            figures.values(f"{subject}.{metric}", count).max() for metric in ("wait", "response")
        )
        before, after = (math.ceil(time / self.day.every) for time in (3 * wait, 4 * stay))
        return Reach(min(max(before, 1), LONGEST_REACH), min(after + 1, LONGEST_REACH))

    def _most_days(self, figures: Figures, replications: int | None) -> int:
        if replications:
            return replications * self.day.days_per_replication
        events = figures.events / (figures.replications * self.day.days_per_replication)
        affordable = budget_of(self.plan) / FULL_RUNS / max(events, 1.0)
        return max(100 * math.ceil(min(affordable, MOST_DAYS) / 100), DRAFT_DAYS)

    def _days_needed(self, draft: Figures, evidence: Evidence, replications: int | None) -> int:
        """Enough for the intervals that are near their targets to be precise, as far as the budget allows."""
        most = self._most_days(draft, replications)
        if replications or unbounded(self.judge, draft):
            return most
        if not self.plan.is_random:
            return 1
        days = draft.replications * self.day.days_per_replication
        widest = draft.error[np.abs(draft.slack) < 3 * draft.error].max(initial=0.0)
        needed = max(days * (widest / HALF_WIDTH) ** 2, evidence.days_wanted(), DRAFT_DAYS)
        return min(100 * math.ceil(needed / 100), most)

    def _compare_with_original(self, staffing: Staffing, days: int) -> None:
        try:
            plan = validate(with_run(self.original, every=self.day.every, seed=self.judge.seed))
            count = self.team.count_in(plan)
            if isinstance(count, Timetable) and count.period == self.day.period:
                figures = self.judge.of_plans(
                    [self.day.measured(plan.network)], days, "The old timetable", "fresh"
                )[0]
                staffing.before = conclusion.before_of(self.judge, count, figures)
        except SojournError as error:
            # The servers that it came with are replaced, so they need not work.
            if isinstance(error, ExecutionError):
                raise

    def _notes(self, chosen: Tried, final: Tried, roster: Roster) -> Iterator[str]:
        day, asked = self.day, self.plan.horizon
        if roster.spell > 1:
            yield (
                f"Jobs are long beside the intervals, so the timetable keeps a rise and a fall at least {roster.spell} "
                "intervals apart. To plan the shifts that people really work, give them."
            )
        if added := np.flatnonzero(final.servers > chosen.servers).tolist():
            labels = listing(conclusion.periods_of(day)[index].label for index in added)
            yield f"The fresh days showed a miss, so servers were added at {labels}, and those days were run again."
        if day.period and (day.horizon.warmup, day.horizon.until) != (asked.warmup, asked.until):
            yield (
                f"Each replication warms up for {plain(day.horizon.warmup)} and then measures "
                f"{day.days_per_replication} whole periods of {plain(day.period)}."
            )
        if late := float(self._arrivals(final.figures)[day.count :].sum()):
            yield f"On average {plain(late, 2)} jobs a day come after the last interval, and are not judged."
