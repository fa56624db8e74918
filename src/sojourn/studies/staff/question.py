"""From the options about people to the teams and the shifts that the search chooses among."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sojourn.errors import InputError, listing, under
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.staff import teams
from sojourn.studies.staff.shifts.menu import MenuMaker, paid_hours, shift_cost
from sojourn.studies.staff.shifts.patterns import ShiftPattern
from sojourn.studies.staff.shifts.written import WrittenShift, read_people
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.resource import Resource
from sojourn.studies.staff.timetables.workforce import StaffedTeam


class Workforce:
    """Who is to be staffed, and on what terms. Each mapping is by a team's place."""

    def __init__(
        self,
        network: Network,
        shifts: Sequence[WrittenShift],
        *,
        station: Any,
        cost: Any,
        shrinkage: Any,
        min_servers: Any,
        max_servers: Any,
        available: Any,
    ) -> None:
        with under("station"):
            self.resources = own = Resource.all_named(network, one_or_several(station))
        self.network, self.shifts = network, shifts
        self.rates = teams.by_team("cost", cost, own, teams.read_rate)
        self.shrinkage = teams.by_team("shrinkage", shrinkage, own, teams.read_shrinkage)
        self.fewest = teams.by_team("min_servers", min_servers, own, teams.servers_from(0))
        self.most = teams.by_team("max_servers", max_servers, own, teams.servers_from(1))
        self.available = teams.by_team("available", available, own, read_people)
        self.workers = list(map(self._workers, shifts))
        self._check_bounds()
        self._check_costs()

    @property
    def has_costs(self) -> bool:
        """Without any, an hour of anyone's time counts the same."""
        pairs = zip(self.shifts, self.workers, strict=True)
        return bool(self.rates) or any(shift.cost and workers for shift, workers in pairs)

    def menu(self, plan: Plan) -> MenuMaker:
        """Its teams and patterns. `plan` has the intervals."""
        staffed = [
            StaffedTeam(
                resource,
                self.rates.get(place, 1.0),
                self.shrinkage.get(place, 0.0),
                self.fewest.get(place, 0),
                self.most.get(place),
            )
            for place, resource in enumerate(self.resources)
        ]
        day = Day.of(plan, staffed)
        patterns = [ShiftPattern.of(shift, day) for shift in self.shifts]
        for place in set(range(len(staffed))) - set(self.rates) if self.has_costs else ():
            # Overtime is seldom cheaper than any other hour.
            hours, own = day.interval_hours, (patterns[each] for each in self._shifts_of(place))
            rate = max(shift_cost(each, hours, 0.0) / paid_hours(each, hours) for each in own)
            staffed[place] = replace(staffed[place], cost=rate)
        first_day = self.network.run.first_weekday
        return MenuMaker(patterns, self.workers, staffed, self.available, first_day)

    def options(self) -> dict[str, Any]:
        """As flags, for the command that repeats the search."""
        fewest = self.fewest if any(self.fewest.values()) else {}
        return {
            "shift": [shift.text for shift in self.shifts],
            "first-day": self.network.run.first_day,
            "cost": self._typed(self.rates),
            "shrinkage": self._typed(self.shrinkage),
            "available": self._typed(self.available),
            "min-servers": self._typed(fewest),
            "max-servers": self._typed(self.most),
        }

    def _typed(self, values: Mapping[int, float]) -> float | list[str] | None:
        if len(values) == len(self.resources) and len(set(values.values())) == 1:
            return values[0]
        return [f"{self.resources[place].name}={own}" for place, own in values.items()] or None

    def _shifts_of(self, team: int) -> Iterator[int]:
        return (place for place, workers in enumerate(self.workers) if team in workers)

    def _workers(self, shift: WrittenShift) -> list[int]:
        """None, if it is for a team of the model that is not being staffed."""
        if shift.team is None:
            return list(range(len(self.resources)))
        with shift.blamed():
            if found := teams.teams_called(shift.team, self.resources):
                return found
            everyone = Resource.all_named(self.network, [])
            if not teams.teams_called(shift.team, everyone):
                raise teams.no_such_team(shift.team, self.resources)
        return []

    def _check_bounds(self) -> None:
        if self.shifts and not any(self.workers):
            names = listing((own.name for own in self.resources), "or")
            raise InputError(f"none of the shifts is for {names}. Add one, or staff another team.")
        for place, most in self.most.items():
            if most < (fewest := self.fewest.get(place, 0)):
                raise InputError(
                    f"it is {most}, but it can't be below min_servers, {fewest}.", ("max_servers",)
                )
        for place in (place for place in self.available if not [*self._shifts_of(place)]):
            raise InputError(
                f"it limits the people on shifts, and {self.resources[place].name} has none. Give "
                "it some, or limit those at work at once with max_servers.",
                ("available",),
            )

    def _check_costs(self) -> None:
        """Whoever had no cost would seem to work for almost nothing."""
        for place, resource in enumerate(self.resources) if self.has_costs else ():
            own = [self.shifts[each] for each in self._shifts_of(place)]
            if place in self.rates or (own and all(shift.cost for shift in own)):
                continue
            if not any(shift.cost for shift in own):
                raise InputError(
                    f"{resource.name} has none, and others have. Give it one, as in "
                    f"{resource.name}=18.50, or name only the stations to be staffed.",
                    ("cost",),
                )
            with next(shift for shift in own if not shift.cost).blamed():
                raise InputError(
                    f"it has no cost, and other shifts have. Give it one, or give {resource.name} "
                    "a cost for an hour."
                )
