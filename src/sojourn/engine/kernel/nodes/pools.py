"""Resources that are shared between stations, or held across them."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY, rarely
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
        # From the job whose start is in question. It is infinite if that job would be overtaking.
        self.withheld = 0.0
        # A gain above this calls the dispatcher. Where jobs keep their turn, even a loss may let
        # one start, because the job ahead of it then lacks more than one pool.
        self.least_news = 0.0
        self.change(units, 0.0)

    def change(self, scheduled: float, held: float) -> None:
        """Adds to the units on duty, and to those that are held."""
        now = self.scheduler.now
        self.free += scheduled - held
        self.staffing.busy.change(held, now)
        self.staffing.idle.change(max(self.free, 0.0) - self.staffing.idle.count, now)
        if scheduled - held > self.least_news and self.dispatcher is not None:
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
        self.choice: Any = None  # the pool of `one_of` that this option stands for
        # The same as a chain, which is quicker to follow than a list.
        self.pool = shares[0].pool
        self.units = shares[0].units
        self.rest = Claim(shares[1:]) if len(shares) > 1 else None

    def options(self) -> list[Claim]:
        """In the order in which they are tried. Each one's `shares` would do."""
        options = []
        option: Claim | None = self
        while option is not None:
            options.append(option)
            option = option.otherwise
        return options

    def is_available(self) -> bool:
        """Whether all the units of some option are free now."""
        return self.fits() or (rarely(self.otherwise is not None) and self.later_option_fits())

    def fits(self) -> bool:
        """`is_available` for this option alone."""
        is_enough = self.pool.free - self.pool.withheld >= self.units
        return is_enough and (self.rest is None or self.rest.rest_fits())

    def rest_fits(self) -> bool:
        """The same, as a call."""
        return self.fits()

    def later_option_fits(self) -> bool:
        """Any but this one."""
        option = self.otherwise
        while option is not None and not option.fits():
            option = option.otherwise
        return option is not None

    def first_open(self, rest: Claim | None) -> Claim:
        """The first option that fits, and leaves `rest` available. Some option must."""
        option = self
        while option.otherwise is not None and not option.fits_beside(rest):
            option = option.otherwise
        return option

    def fits_beside(self, rest: Claim | None) -> bool:
        """Whether this option and another claim could both be met."""
        if rest is None or not self.fits():
            return self.fits()
        self.suppose_freed(-1.0)
        is_enough = rest.is_available()
        self.suppose_freed(1.0)
        return is_enough

    def take(self, rest: Claim | None) -> Claim:
        """Takes the option that `first_open` gives, and returns it."""
        option = self.first_open(rest)
        option.hold(1.0)
        return option

    def take_for(self, job: Any) -> Claim:
        """`take` for the units that a job uses, with regard to those that it will acquire."""
        if rarely(self.otherwise is not None):
            acquires = job.terms.acquire is not None and job.would_acquire()
            return self.take(job.terms.acquire if acquires else None).announce(job)
        self.hold(1.0)
        return self

    def announce(self, job: Any) -> Claim:
        """Tells any recorder which pool of `one_of` the job got with this option."""
        if self.choice is not None and self.pool.scheduler.recording:
            self.pool.scheduler.record("take", job.terms.place, job, None, self.choice.name)
        return self

    def option_held_by(self, job: Any) -> Claim:
        """The one that the job releases. A part looks at its own units first."""
        holder = job if self.otherwise is not None else None
        while holder is not None:
            for option in self.options():
                for held in holder.holdings or ():
                    if held.pool is option.choice:
                        return option
            holder = None if holder.family is None else holder.family.whole
        return self

    def suppose_taken(self, rest: Claim | None) -> Claim:
        """Hides the units that `take` would get. `suppose_returned` on the result undoes that."""
        option = self.first_open(rest)
        option.suppose_freed(-1.0)
        return option

    def suppose_returned(self) -> None:
        """Undoes `suppose_taken`."""
        self.suppose_freed(1.0)

    def times_available(self) -> float:
        """For how many jobs the free units would do."""
        taken = []
        total = 0.0
        for option in self.options():
            times = INFINITY
            for share in option.shares:
                if share.pool.free < INFINITY:
                    times = min(times, max(share.pool.free, 0.0) // share.units)
            total += times
            if 0 < times < INFINITY:  # the options may have a pool in common
                option.suppose_freed(-times)
                taken.append((option, times))
        for option, times in taken:
            option.suppose_freed(times)
        return total

    def hold(self, times: float) -> None:
        """1 takes this option's units, and -1 gives them back."""
        self.pool.change(0.0, times * self.units)
        if self.rest is not None:
            self.rest.hold(times)

    def suppose_freed(self, times: float) -> None:
        """Changes what `is_available` sees, by this option's units, and nothing else.

        The caller undoes it with the opposite sign.
        """
        self.pool.free += times * self.units
        if self.rest is not None:
            self.rest.suppose_freed(times)

    def draws_on(self, pool: Pool) -> bool:
        """Whether any option has units of this pool."""
        option: Claim | None = self
        while option is not None:
            for share in option.shares:
                if share.pool is pool:
                    return True
            option = option.otherwise
        return False

    def would_ease(self, needs: Claim) -> bool:
        """Whether giving this option back would free units that `needs` is short of."""
        option: Claim | None = needs
        while option is not None:
            for needed in option.shares:
                if needed.pool.free < needed.units and needed.pool.withheld <= 0:
                    for share in self.shares:
                        if share.pool is needed.pool:
                            return True
            option = option.otherwise
        return False

    def is_held_in(self, holdings: list[Share]) -> bool:
        """Whether a job with these holdings got all the pools of some option at this station."""
        option: Claim | None = self
        while option is not None:
            missing = 0
            for share in option.shares:
                found = False
                for held in holdings:
                    found = found or (held.pool is share.pool and held.station == share.station)
                missing += not found
            if not missing:
                return True
            option = option.otherwise
        return False
