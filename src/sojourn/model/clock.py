"""Times of day, which count from `run.clock`, and days of the week, of which Monday is 0."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from sojourn.errors import InputError, shorten

DAY = 86400
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
SHORT_WEEKDAYS = tuple(name[:3] for name in WEEKDAYS)
_GROUPS_OF_DAYS = {
    r"week ?days?|work(ing)? ?days?": "mon-fri",
    r"week-?ends?": "sat-sun",
    r"daily|(every|all|any)( ?(days?|week))?|7 days": "mon-sun",
}
TIME_OF_DAY = (
    r"(?i:(?:day +(?P<day>[0-9]{1,6}) +)?(?P<hour>[0-9]{1,2})(?=:| *[ap]\.?m)"
    r"(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]{1,9})?))?)?"
    r"(?: *(?P<half>[ap])\.?m\b\.?)?)"
)


@dataclass(frozen=True)
class TimeOfDay:
    """It is kept as written until a key takes it, because only a key that expects a moment may."""

    text: str
    later: float = 0.0  # what arithmetic has added to it

    def shifted(self, time: float) -> TimeOfDay:
        """Later by this much, in the model's unit."""
        return replace(self, later=self.later + time)

    def misplaced(self) -> InputError:
        """The error for a key that takes a number or a length of time."""
        return InputError(
            f"{self.text} is a time of day, but a number or a length of time is needed here. "
            "Write a length with its units, as in 1 h 30 min or 5 min 30 s."
        )


def is_time_of_day(text: str) -> bool:
    """Whether it has the form of one, such as 09:45 or 5 pm. Its numbers may be out of range."""
    return re.fullmatch(TIME_OF_DAY, text) is not None


def seconds_of(text: str) -> tuple[float, bool]:
    """From midnight, and whether the text names its day, as 'day 2 08:00' and '25:30' do."""
    found = re.fullmatch(TIME_OF_DAY, text)
    assert found is not None
    hour, minute, second = (float(found[part] or 0) for part in ("hour", "minute", "second"))
    if minute >= 60 or second >= 60 or hour >= 48 or (found["half"] and not 1 <= hour <= 12):
        raise InputError(f"{text} is not a time of day. Write one as 09:45, 17:30:15 or 5:30 pm.")
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    days = int(found["day"] or 1) - 1
    return DAY * days + 3600 * hour + 60 * minute + second, bool(found["day"]) or hour >= 24


def clock_text(seconds: float) -> str:
    """The time of day, such as "09:30", on whichever day."""
    minutes, rest = divmod(round(seconds) % DAY, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + f":{rest:02}" * bool(rest)


@dataclass(frozen=True)
class Clock:
    """Turns times of day into times of the run. It needs `run.clock` and a real `time_unit`."""

    zero: str | None  # the time of day at time 0
    unit: float | None  # the milliseconds in the model's unit

    @property
    def day(self) -> float:
        """Its length in the model's unit."""
        assert self.unit is not None
        return 1000 * DAY / self.unit

    def time(self, moment: TimeOfDay, is_end: bool = False) -> float:
        """The first time that the clock shows it.

        Nothing ends at time 0, so such an end is a day later.
        """
        if self.zero is None or self.unit is None:
            raise InputError(
                f"{moment.text} is a time of day, so the model needs a time_unit and the time of "
                "day at which it "
                'starts, as in run: {clock: "08:00"}.'
            )
        written, has_day = seconds_of(moment.text)
        seconds = written - seconds_of(self.zero)[0]
        if seconds < 0 and has_day:
            raise InputError(f"{moment.text} is before run.clock, {self.zero}, which is on day 1.")
        if -DAY / 2 < seconds < 0 and re.fullmatch(r"[1-9]:[\d:.]+", moment.text):
            raise InputError(
                f"{moment.text} is before run.clock, {self.zero}, so it may be this afternoon or "
                f"the next morning. Write {moment.text} pm or 0{moment.text}."
            )
        if seconds < 0 or (is_end and seconds == moment.later == 0):
            seconds += DAY
        return round(1000 * seconds, 6) / self.unit + moment.later

    def require_order(self, moments: list[TimeOfDay], times: list[float], may_tie: bool) -> None:
        """Refuses times of day that don't follow one another once they are times of the run."""
        for (earlier, first), (later, second) in pairwise(zip(moments, times, strict=True)):
            if second < first or (second == first and not may_tie):
                raise InputError(
                    f"{later.text} does not come after {earlier.text}, counting from run.clock, "
                    f"{self.zero}. Put them "
                    'in order, start the clock earlier, or name the day, as in "day 2 08:00".'
                )

    def steps(
        self, values: list[float], at: list[TimeOfDay], repeat: object
    ) -> tuple[list[float], list[float]]:
        """A timetable's values and starts.

        One that repeats daily is joined at whatever time the run starts.
        """
        starts = [self.time(moment) for moment in at]
        if len(values) != len(at):
            return values, starts  # which the timetable refuses
        is_daily = (
            isinstance(repeat, float)
            and repeat == self.day
            and 0 <= min(starts) <= max(starts) < self.day
        )
        turn = starts.index(min(starts)) if is_daily else 0
        values, at = values[turn:] + values[:turn], at[turn:] + at[:turn]
        starts = starts[turn:] + starts[:turn]
        if starts[0] != 0 and not is_daily:
            raise InputError(
                f"the times in at must start with run.clock, {self.zero}, not {at[0].text}. For a "
                "timetable that is the same every day, add repeat=1 day."
            )
        self.require_order(at, starts, may_tie=False)
        return (values, starts) if starts[0] == 0 else ([values[-1], *values], [0.0, *starts])


def weekday_named(word: str, fewest_letters: int = 2) -> int | None:
    """From any start of its name that no other day shares, such as Tu, Thurs. or Mondays.

    One letter will do only where a day is known to be meant: in a column, F may be anything.
    """
    word = word.strip(" .").casefold()
    for start in (word, word.removesuffix("s") if len(word) > 3 else word):
        found = [day for day, name in enumerate(WEEKDAYS) if name.casefold().startswith(start)]
        if len(found) == 1 and len(start) >= fewest_letters:
            return found[0]
    return None


def read_weekdays(written: str) -> frozenset[int]:
    """From `Mon-Fri`, `Sat & Sun`, `Fri to Mon` or `weekdays`."""
    text, days = written.casefold(), set[int]()
    for group, span in _GROUPS_OF_DAYS.items():
        text = re.sub(rf"\b({group})\b", span, text)
    text = re.sub(r"\s*(\.\.+|[-–—]|\b(to|through|thru)\b)\s*", "-", text)
    for span in filter(None, re.split(r"(?:[\s,;/&+|]|\band\b|\bonly\b)+", text)):
        ends = [day for end in span.split("-") if (day := weekday_named(end, 1)) is not None]
        if len(ends) != span.count("-") + 1 or len(ends) > 2:
            days.clear()
            break
        days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    if not days:
        raise InputError(
            f"'{shorten(written)}' can't be read as days of the week. Write them as Mon-Fri, "
            "'Sat, Sun' or daily."
        )
    return frozenset(days)


def start_keys(clock: str | None, first_day: int | None) -> dict[str, str]:
    """The keys of `run` that say when a model starts, each as a file writes its value."""
    keys = {"clock": f'"{clock}"'} if clock else {}
    return keys | ({"first_day": WEEKDAYS[first_day]} if clock and first_day is not None else {})


def day_name(day: int, first_day: int | None) -> str:
    """Of a day of the run, counted from 1: "Tue", or "Tue, day 9" once the name has been used."""
    if first_day is None:
        return f"day {day}"
    return SHORT_WEEKDAYS[(first_day + day - 1) % 7] + f", day {day}" * (day > 7)


def with_weekday(label: str, first_day: int | None) -> str:
    """An interval's label as people read it: "Tue 08:00" for "day 2 08:00"."""
    if not (found := re.fullmatch(r"day ([0-9]{1,6}) (.*)", label)):
        return label
    day, time = int(found[1]), found[2]
    if first_day is None:
        return label if day else f"{time} the day before"
    name, comma, number = day_name(day, first_day).partition(",")
    return f"{name} {time}{comma}{number}" + ", before day 1" * (not day)
