"""One replication as a frame for each event: what moved, and the state that it left."""

from __future__ import annotations

import math
import secrets
import threading
from typing import Any

from sojourn.engine.records import Happening
from sojourn.errors import InputError, SojournError
from sojourn.model.keys import EXIT
from sojourn.model.network import Network
from sojourn.model.planning.rules import LevelRule
from sojourn.studies.trace.simulation import Simulation
from sojourn.studies.trace.story import Narrator
from sojourn.studio.outline import problem

EVENTS_AT_ONCE = 500
MOST_OPEN = 8
MOST_DRAWN = 8  # servers, one by one
MOST_SENTENCES = 8
TURNED_AWAY = ("drop", "balk", "abandon", "timeout", "displace")


class Playback:
    """It shows the first replication of the model's seed, as `sojourn trace` does."""

    def __init__(self, network: Network) -> None:
        self._narrator = Narrator(network)
        self._simulation = Simulation(network, watch=self._narrator.heard.append)
        self._stations = {station.name: station for station in self._simulation.parts.stations}
        self._assemblies = {name for name, join in network.joins.items() if join.takes}
        self._drawn_as = {node.name: node.name for node in network}
        for station in self._stations.values():
            self._drawn_as |= dict.fromkeys(station.copy_names, station.name)
        self._coming_from: dict[str | None, str] = {}
        self._split: set[str | None] = set()
        self._lock = threading.Lock()
        self.opening = self._frame(set(self._drawn_as.values()))

    def more(self) -> dict[str, Any]:
        """The next frames, and whether the run has ended."""
        frames: list[dict[str, Any]] = []
        with self._lock:
            try:
                for _ in range(EVENTS_AT_ONCE):
                    if self._simulation.ended:
                        break
                    event = self._simulation.step()
                    frame = self._frame({self._drawn_as.get(event.node)})
                    # An event with nothing to tell, such as a source letting a job go, is shown
                    # with the next.
                    if frames and not frames[-1]["words"] and frames[-1]["time"] == frame["time"]:
                        silent = frames.pop()
                        frame |= {key: silent[key] + frame[key] for key in ("moves", "states")}
                    frames.append(frame)
            except SojournError as error:
                return {"frames": frames, "ended": True, "problem": problem(error)}
            return {"frames": frames, "ended": self._simulation.ended}

    def _frame(self, touched: set[str | None]) -> dict[str, Any]:
        heard = self._narrator.heard
        moves = [move for move in map(self._follow, heard) if move]
        touched |= {self._drawn_as.get(str(happening.node)) for happening in heard}
        words = list(filter(None, map(self._narrator.sentence, heard)))
        if words[MOST_SENTENCES:]:
            words[MOST_SENTENCES:] = [f"And {len(words) - MOST_SENTENCES:,} more"]
        heard.clear()
        states = [self._state(name) for name in touched if name is not None]
        return {"time": self._simulation.clock, "words": words, "moves": moves, "states": states}

    def _follow(self, happening: Happening) -> tuple[str, str | None] | None:
        """Notes where a job is. It moves to a node, to the exit, or to None if it is lost."""
        kind, job, node = happening.kind, happening.job, self._drawn_as.get(str(happening.node))
        if kind == "arrive" and node not in self._stations and node not in self._assemblies:
            return None  # a job that forks is booked in at its join, while its parts travel
        if kind in ("hold", "detach"):
            return None  # it has yet to get anywhere
        origin = self._coming_from.pop(job, None)
        if kind == "fork" and node is not None:  # a split, whose job has yet to leave
            origin = node
            self._split.add(job)
        elif kind in ("leave", "timeout") and job in self._split:
            self._split.remove(job)
            if kind == "leave":
                return None  # its parts have travelled for it
        if kind == "fork" and origin is not None:
            self._coming_from |= dict.fromkeys(happening.detail, origin)
            return None
        if kind in ("leave", *TURNED_AWAY) and node is not None:
            self._coming_from[job] = node
        return None if origin is None else (origin, EXIT if kind == "exit" else node)

    def _state(self, name: str) -> dict[str, Any]:
        live = self._simulation[name]
        busy = live.busy + live.setting_up
        state = {"name": name, "waiting": live.waiting, "busy": busy, "blocked": live.blocked}
        if name not in self._stations:
            return state | {"departures": live.departures}
        station, away = self._stations[name], live.unavailable
        most = station.most_servers * (station.copies or 1)
        if most == math.inf:
            return state | {"away": away, "idle": 0, "off": 0}
        occupied = busy + live.blocked + away
        present = max(live.servers, occupied)
        if any(isinstance(team.count, LevelRule) for team in station.teams):
            most = present  # a rule has no full strength for the rest to be off duty from
        if most <= MOST_DRAWN:
            state["servers"] = [
                {"name": own if copy == name else f"{own} {copy[len(name) :]}", "state": doing}
                for copy, own, doing in live._each_server()
            ]
        return state | {"away": away, "idle": present - occupied, "off": max(most - present, 0)}


class Playbacks:
    """The latest few, so that each open page can have its own."""

    def __init__(self) -> None:
        self._open: dict[str, Playback] = {}

    def start(self, network: Network) -> dict[str, Any]:
        """Opens a playback, and gives its name and its first frames."""
        name, playback = secrets.token_hex(8), Playback(network)
        self._open = dict([*self._open.items(), (name, playback)][-MOST_OPEN:])
        return {
            "name": name,
            "opening": playback.opening,
            "clock": network.run.clock,
            **playback.more(),
        }

    def more(self, name: str) -> dict[str, Any]:
        """The next frames of the playback with this name."""
        if name not in self._open:
            raise InputError("this playback has been closed. Start it again.")
        return self._open[name].more()
