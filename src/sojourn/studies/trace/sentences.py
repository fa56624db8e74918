"""The sentence for each kind of happening."""

from __future__ import annotations

import math

from sojourn.engine.records import Happening
from sojourn.errors import listing, plain
from sojourn.model.clock import DAY, seconds_of, with_weekday
from sojourn.model.expressions.calls import calls
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.network import Network
from sojourn.render.units import Units
from sojourn.vocabulary import JOB, SERVER

CAUSES = {
    "preempted": "it is pre-empted",
    "shift": "the shift has ended",
    "breakdown": "the server is down",
    "turn": "its turn is over",
}
SENTENCES = {
    "arrive": "{job}{of_class} arrives at {node}",
    "drop": "{job}{of_class} finds {node} full, and is dropped",
    "balk": "{job}{of_class} sees the queue at {node}, and balks",
    "abandon": "{job} gives up waiting at {node}",
    "start": "{server} starts {job} at {node}, and will finish at {detail}",
    "interrupt": "{server} stops serving {job} at {node}: {detail}",
    "finish": "{server} finishes {job} at {node}",
    "block": "{job} is blocked at {node}, until there is room at {detail}",
    "exit": "{job} leaves the system",
    "lost": "{job} is lost",
    "away": "{server} at {node} is away until {detail}",
    "back": "{server} at {node} is available again",
    "fail": "{server} at {node} breaks down, until {detail}",
    "repair": "{server} at {node} is repaired",
    "shift": "{node} is now scheduled to have {detail} {server}",
    "off_duty": "{server} at {node} goes off duty",
    "fork": "{job} splits into {detail}",
    "join": "{job} reaches {node}",
    "late": "{job} reaches {node} too late, and is discarded",
    "incomplete": "{job} can no longer get the parts that {node} needs",
    "control": "control {detail} fires",
    "hold": "{job} is held at {node}, until there is room at {detail}",
    "withdrawn": "{job} will now never leave {node}, and is discarded",
    "assemble": "{node} has a full kit: {job} carries on, and takes in {detail}",
    "backlog": "{job} has already waited {detail}",
    "jockey": "{job} moves from the line at {detail} to the shorter one at {node}",
    "setup": "{server} sets up for {job} at {node}, until {detail}",
    "displace": "{job} is sent away from {node}",
    "timeout": "{job} times out at {node}",
    "discard": "{job} is thrown away at {node}, since its job has timed out",
    "maintain": "{server} at {node} stops for maintenance, until {detail}",
    "crew": "{server} at {node} gets its crew, and is down until {detail}",
    "due": "a stop falls due for {server} at {node}, but has to wait",
    "take": "{job} takes a unit of {detail} at {node}",
    "slots": "{node} has {detail} for the period that begins now",
    "overdue": "{job} has now waited {detail} at {node}",
}
# For a happening whose detail is None, or empty.
WITHOUT_DETAIL = {
    "start": "{server} starts {job} at {node}",  # its speed may change
    "fail": "{server} at {node} breaks down, and needs a crew",
    "maintain": "{server} at {node} stops for maintenance, and needs a crew",
    "fork": "{job} has no parts to split into",
    "assemble": "{node} has a full kit: {job} carries on",
}
# Kinds whose detail is a number, but not a moment.
LENGTHS, COUNTS = ("backlog", "overdue"), ("shift", "control")
WITHOUT_SERVER = {"start": "{job} starts sharing {node}", "finish": "{job} is finished at {node}"}


def time_in_words(time: float) -> str:
    """With about six digits, and no exponent."""
    return plain(time, 6) if time < 1000 else f"{time:.3f}".rstrip("0").rstrip(".")


class TimeWords:
    """Moments on the model's clock if it has one, and otherwise in its unit, as lengths are."""

    def __init__(self, model: Network) -> None:
        self._words, self._first_day = model.words, model.run.first_weekday
        self._unit = TIME_UNITS.get(model.time_unit or "", 0) / TIME_UNITS["s"]
        clock = model.run.clock
        self._opening = seconds_of(clock)[0] if clock and self._unit else None

    def bare(self, time: float) -> str:
        """For a column, whose unit has been said. The day is named from the second on."""
        if self._opening is None or not math.isfinite(time):
            return time_in_words(time)
        decimals = 3 if self._unit <= 1 else 0  # a model in seconds may turn on parts of one
        day, rest = divmod(round(self._opening + time * self._unit, decimals), DAY)
        seconds = f"{rest % 60:0{2 + decimals + bool(decimals)}.{decimals}f}"
        shown = f"{rest // 3600:02.0f}:{rest % 3600 // 60:02.0f}:{seconds}"
        return with_weekday(f"day {day + 1:.0f} {shown}", self._first_day) if day else shown

    def moment(self, time: float) -> str:
        """Such as "08:04:06", or "4.1 min"."""
        is_bare = self._opening is not None or not math.isfinite(time)
        return self.bare(time) if is_bare else self._words.with_unit(time_in_words(time))

    def length(self, time: float) -> str:
        """Such as "20 s"."""
        if not self._unit:
            return self._words.with_unit(time_in_words(time))
        return Units(self._words.time_unit).alike("time", time)[0]


def counted(count: float, noun: str) -> str:
    """Such as "1 job" or "2,000 jobs"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


class Wording:
    """It must hear every happening in order, since some are worded by what came before."""

    def __init__(self, model: Network) -> None:
        self.model, self.words, self.times = model, model.words, TimeWords(model)
        self.taking_turns = {
            name for name, own in model.stations.items() if calls(own.discipline, "round_robin")
        }
        self.blocked: set[str | None] = set()
        self.in_maintenance: set[tuple[str | None, str | None]] = set()
        self.setting_up: set[tuple[str | None, str | None]] = set()

    def _template(self, happening: Happening) -> str | None:
        kind, detail, node = happening.kind, happening.detail, happening.node
        if kind == "leave" and happening.job in self.blocked:
            return "{job} is no longer blocked, and leaves {node}"
        if kind == "leave" and node in self.model.joins:
            return "{job} goes on from {node}"
        if kind == "arrive" and node in self.model.joins and not self.model.joins[node].takes:
            return None
        if kind in WITHOUT_SERVER and happening.server is None:
            return WITHOUT_SERVER[kind]
        if kind in WITHOUT_DETAIL and detail in (None, []):
            return WITHOUT_DETAIL[kind]
        if kind == "start" and node in self.taking_turns:
            return "{server} gives {job} a turn at {node}, until {detail}"
        if kind == "interrupt" and (node, happening.job) in self.setting_up:
            return "{server} stops setting up for {job} at {node}: {detail}"
        if kind == "timeout" and detail == "continue":
            return "{job} times out at {node}, but its work stays there as {job}*"
        if kind == "timeout" and happening.server is not None:
            return "{job} times out at {node}, and {server} lets go of it"
        if kind == "repair" and (node, happening.server) in self.in_maintenance:
            return "{server} at {node} is back from maintenance"
        return SENTENCES.get(kind)

    def _remember(self, happening: Happening) -> None:
        """Keeps track of what later sentences depend on."""
        kind, node = happening.kind, happening.node
        if kind == "block":
            self.blocked.add(happening.job)
        elif kind in ("leave", "timeout"):
            self.blocked.discard(happening.job)
        if kind == "setup":
            self.setting_up.add((node, happening.job))
        elif kind in ("start", "interrupt", "timeout"):
            self.setting_up.discard((node, happening.job))
        if kind == "maintain":
            self.in_maintenance.add((node, happening.server))
        elif kind == "repair":
            self.in_maintenance.discard((node, happening.server))

    def job(self, label: str | None) -> str | None:
        """Such as "patient #7". Without a word of the model's own, the number is enough."""
        return label if self.words.job == JOB or not label else f"{self.words.job.one} {label}"

    def sentence(self, happening: Happening) -> str | None:
        """None for a happening that a reader can do without."""
        kind, detail, node = happening.kind, happening.detail, happening.node
        template = self._template(happening)
        self._remember(happening)
        if template is None:
            return None
        words = self.words.at(node)
        if kind == "interrupt":
            detail = words.say(CAUSES[detail])
        elif kind == "slots":
            detail = counted(detail, "slot")
        elif isinstance(detail, list):
            detail = listing(detail)
        elif isinstance(detail, float) and kind in LENGTHS:
            detail = self.times.length(detail)
        elif isinstance(detail, float):
            detail = time_in_words(detail) if kind in COUNTS else self.times.moment(detail)
        is_telling = happening.job_class and happening.job_class != words.job.one
        of_class = f" ({happening.job_class})" if is_telling else ""
        server = happening.server
        if kind == "shift":
            server = (
                f"of {server}" if server else "units" if node in self.model.pools else "on duty"
            )
        elif server and words.server != SERVER:
            server = f"{words.server.one} {server}"
        return words.say(
            template,
            job=self.job(happening.job),
            of_class=of_class,
            node=node,
            server=server,
            detail=detail,
        )
