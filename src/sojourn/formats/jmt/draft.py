"""The Sojourn model while it is being put together.

Keys are set class by class, and shared ones are written once.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from sojourn.errors import InputError, KeyPath
from sojourn.model.keys import EXIT, SYSTEM

Keys = dict[str, Any]

INSTANT: Keys = {"servers": "inf", "service": 0}


def tidy(number: float) -> float:
    """Without the last digits' noise, so that 0.19999999999999998 is 0.2 again."""
    short = float(f"{number:.15g}")
    return int(short) if short.is_integer() and abs(short) < 1e15 else short


def weighted(chances: dict[str, float]) -> str | dict[str, float]:
    """A value for `to` or `class`: the one name, or the names with their chances."""
    if len(chances) == 1:
        return next(iter(chances))
    return {name: tidy(chance) for name, chance in chances.items()}


def are_one(routings: list[Keys]) -> bool:
    """Whether these classes can share one `to`. In JMT each class takes its own turns."""
    takes_turns = len(routings) > 1 and routings[0].get("choose") == "round_robin"
    return all(routing == routings[0] for routing in routings) and not takes_turns


@dataclass
class Entry:
    """A source, station or join."""

    name: str
    keys: Keys
    by_class: defaultdict[str, Keys] = field(default_factory=lambda: defaultdict(dict))

    def data(self) -> Keys:
        """Its keys, with those on which all classes agree taken out of `per_class`."""
        visits, shared = list(self.by_class.values()), {}
        for key, value in (visits[0] if visits else {}).items():
            group = ("to", "choose") if key in ("to", "choose") else (key,)
            agree = all(
                visit.get(each) == visits[0].get(each) for visit in visits for each in group
            )
            # In JMT each class takes its own turns, whereas classes that share a `to` would share
            # them.
            takes_turns = (
                "to" in group and visits[0].get("choose") == "round_robin" and len(visits) > 1
            )
            # Only a class's own capacity may be below the number of servers.
            if agree and not takes_turns and key != "capacity":
                shared[key] = value
        own = {
            name: {k: v for k, v in visit.items() if k not in shared}
            for name, visit in self.by_class.items()
        }
        per_class = {name: keys for name, keys in own.items() if keys}
        return self.keys | shared | {"per_class": per_class or None}


class ModelDraft:
    """The sections of the model, and the line of JMT's file that each part came from."""

    def __init__(self) -> None:
        self.classes: dict[str, Keys] = {}
        self.pools: dict[str, float] = {}
        self.sections: dict[str, dict[str, Entry]] = {"sources": {}, "stations": {}, "joins": {}}
        self.variables: dict[str, float] = {}
        self.controls: list[Keys] = []
        self.run: Keys = {}
        self.lines: dict[KeyPath, int] = {}
        self._taken: set[str] = set()
        self._helpers: dict[tuple[str, int], Entry] = {}

    def reserve(self, name: str, line: int) -> None:
        """Keeps a name of the file's own from the nodes that the translation adds."""
        if name in (EXIT, SYSTEM):
            raise InputError(
                "Sojourn reserves this name. Rename the node in JMT.", (name,), line=line
            )
        if any(name.endswith(f"[{each}]") for each in self.classes):
            cause = "this name would read as one class's figures at a node. Rename the node in JMT."
            raise InputError(cause, (name,), line=line)
        self._taken.add(name)

    def has(self, name: str) -> bool:
        """Whether something in the model is called this."""
        return name in self._taken

    def free_name(self, wish: str) -> str:
        """Takes this name, with as many ' after it as it needs to be new."""
        while wish in self._taken or wish in (EXIT, SYSTEM):
            wish += "'"
        self._taken.add(wish)
        return wish

    def add(self, section: str, name: str, line: int, keys: Keys) -> Entry:
        """A new node, under a name that was reserved or is free."""
        self.sections[section][name] = entry = Entry(name, dict(keys))
        self.lines[section, name] = line
        return entry

    def helper(self, wish: str, line: int) -> Entry:
        """A station that the file doesn't have, which takes no time.

        The same wish gives the same station.
        """
        if (wish, line) not in self._helpers:
            self._helpers[wish, line] = self.add("stations", self.free_name(wish), line, INSTANT)
        return self._helpers[wish, line]

    def pool(self, wish: str, units: float, line: int) -> str:
        """Adds a pool, and returns the name that it got."""
        name = self.free_name(wish)
        self.pools[name] = units
        self.lines["pools", name] = line
        return name

    def variable(self, wish: str, start: float, line: int) -> str:
        """Adds a variable, and returns the name that it got. The wish starts with a letter."""
        name = re.sub(r"\W+", "_", wish, flags=re.ASCII)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        self.variables[name] = start
        self.lines["variables", name] = line
        return name

    def data(self) -> Keys:
        """The model's keys, as a YAML file would hold them."""
        sections = {
            section: {
                name: {k: v for k, v in entry.data().items() if v is not None}
                for name, entry in entries.items()
            }
            for section, entries in self.sections.items()
        }
        shared = {"pools": self.pools, "variables": self.variables, "controls": self.controls}
        return {"classes": self.classes, **shared, **sections, "run": self.run}
