"""Resources that are shared between stations, or held across them."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.tallies import StaffAccount


class Pool:
    """Interchangeable units, of which a timetable may change the number."""

    def __init__(
        self, name: str, units: float, staffing: StaffAccount, scheduler: Scheduler
    ) -> None:
        self.name = name
        self.staffing = staffing
        self.scheduler = scheduler
        self.dispatcher: Any = None  # gives out freed units; None if no station needs them
        self.steps: Any = None
        self.signal: Any = None  # where a rule is asked again whenever its counts change
        self.free = 0.0  # below 0 while units that have gone off duty are still held
        self.change(units, 0.0)

    def change(self, scheduled: float, held: float) -> None:
        """Adds to the units on duty, and to those that are held."""
        now = self.scheduler.now
        self.free += scheduled - held
        self.staffing.busy.change(held, now)
        self.staffing.idle.change(max(self.free, 0.0) - self.staffing.idle.count, now)
        if scheduled > held and self.dispatcher is not None:
            self.dispatcher.call()
        if self.signal is not None:
            self.signal.notice()

    def release(self, holdings: list[Share], units: float) -> float:
        """Gives back up to so many units, oldest first. Returns how many were not there."""
        index = 0
        while index < len(holdings) and units > 0:
            held = holdings[index]
            if held.pool is not self:
                index += 1
                continue
            self.change(0.0, -min(held.units, units))
            if held.units > units:
                holdings[index] = Share(self, held.units - units, held.station)
                return 0.0
            units -= held.units
            del holdings[index]
        return units


class Share:
    """Some units of one pool, and the station that asks for them."""

    def __init__(self, pool: Pool, units: float, station: str) -> None:
        self.pool = pool
        self.units = units
        self.station = station


class Claim:
    """Units of several pools, which are taken together or not at all.

    Under `one_of` it is the first of a chain of options, and only one option is taken.
    """

    def __init__(self, shares: list[Share], otherwise: Claim | None = None) -> None:
        self.shares = shares
        self.otherwise = otherwise
        # The same as a chain, which is quicker to follow than a list.
        self.pool = shares[0].pool
        self.units = shares[0].units
        self.rest = Claim(shares[1:]) if len(shares) > 1 else None

    def options(self) -> list[Claim]:
        """In the order in which they are tried. Each one's `shares` would do."""
        return [self] if self.otherwise is None else [self, *self.otherwise.options()]

    def take(self, rest: Claim | None) -> Claim:
        """Takes the first option that leaves `rest` available, and returns it."""
        self.hold(1.0)
        return self

    def take_for(self, job: Any) -> Claim:
        """`take` for the units that a job uses, with regard to those that it will acquire."""
        self.hold(1.0)
        return self

    def option_held_by(self, job: Any) -> Claim:
        """The one that the job releases."""
        return self

    def is_available(self) -> bool:
        """Whether all its units are free now."""
        return self.pool.free >= self.units and (self.rest is None or self.rest.is_available())

    def times_available(self) -> float:
        """For how many jobs the free units would do."""
        times = max(self.pool.free, 0.0) // self.units
        return times if self.rest is None else min(times, self.rest.times_available())

    def hold(self, times: float) -> None:
        """1 takes the units, and -1 gives them back."""
        self.pool.change(0.0, times * self.units)
        if self.rest is not None:
            self.rest.hold(times)

    def suppose_freed(self, times: float) -> None:
        """Changes what `is_available` sees and nothing else.

        The caller undoes it with the opposite sign.
        """
        self.pool.free += times * self.units
        if self.rest is not None:
            self.rest.suppose_freed(times)

    def would_ease(self, needs: Claim) -> bool:
        """Whether giving this back would free units that `needs` is short of."""
        for needed in needs.shares:
            for share in self.shares:
                if share.pool is needed.pool and needed.pool.free < needed.units:
                    return True
        return False

    def is_held_in(self, holdings: list[Share]) -> bool:
        """Whether a job with these holdings got all its pools' units at this station."""
        for share in self.shares:
            found = False
            for held in holdings:
                found = found or (held.pool is share.pool and held.station == share.station)
            if not found:
                return False
        return True
