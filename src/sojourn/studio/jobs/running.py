"""The jobs of one studio. Each has a process, so that cancelling it frees the cores at once."""

from __future__ import annotations

import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sojourn.errors import InputError, NoAnswerError, SojournError
from sojourn.studio.outline import problem

if TYPE_CHECKING:
    from sojourn.studio.jobs.worker import Work

COMMAND = sys.executable, "-m", "sojourn.studio.jobs.worker"
# Or else a file of the user's that is named like a library would be run in its place.
SAFE_IMPORTS = {"PYTHONSAFEPATH": "1"}
BROKE_OFF = "it broke off, perhaps for want of memory. The studio's terminal may say why."


class LongJob:
    """One piece of work. Its `status` is running, done, failed or cancelled."""

    def __init__(self, work: Work, about: dict[str, Any]) -> None:
        self.id = secrets.token_hex(8)
        self.about = about
        self.status = "running"
        self.record: dict[str, Any] = {}  # as `--json` gives it
        self.answer: dict[str, Any] = {}  # the drawn page, and the work's extras
        self._progress: dict[str, Any] = {"stage": "Starting", "done": 0, "total": 0}
        self._error: SojournError | None = None
        self._started, self._ended = time.monotonic(), 0.0
        self._settling = threading.Lock()
        task = pickle.dumps(work)
        # In a session of its own, Ctrl-C in the terminal reaches only the studio.
        self.process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | SAFE_IMPORTS,
            start_new_session=True,
        )
        threading.Thread(target=self._follow, args=[task], daemon=True).start()

    def _follow(self, task: bytes) -> None:
        content: Any
        kind, content = "progress", self._progress
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process as process:
            assert process.stdin and process.stdout
            process.stdin.write(task)
            process.stdin.flush()
            while kind == "progress":
                self._progress = content
                kind, content = pickle.load(process.stdout)
        if kind == "done":
            self.record, self.answer = content
            self._settle("done")
            return
        if kind == "broken":
            print(content, file=sys.stderr)
        self._error = content if kind == "failed" else NoAnswerError(BROKE_OFF)
        self._settle("failed")

    def _settle(self, status: str) -> None:
        with self._settling:
            if self.status == "running":
                self._ended, self.status = time.monotonic(), status

    def cancel(self) -> None:
        """Ends its process, if it is still at work."""
        self._settle("cancelled")
        self.process.kill()
        self.process.wait()

    def state(self) -> dict[str, Any]:
        """All that the browser needs but the answer."""
        status = self.status
        return {
            "id": self.id,
            "about": self.about,
            "status": status,
            "progress": self._progress,
            "seconds": (self._ended or time.monotonic()) - self._started,
            "problem": problem(self._error) if self._error and status == "failed" else None,
        }


class LongJobs:
    """Each tab's latest job under each name, such as `staff`. A reloaded page finds them here."""

    def __init__(self, asking_tab: Callable[[], str]) -> None:
        self._latest: dict[tuple[str, str], LongJob] = {}
        self._asking_tab = asking_tab
        self._changing = threading.Lock()

    def start(self, name: str, work: Work, about: dict[str, Any]) -> dict[str, Any]:
        """Replaces the tab's job of that name. Gives the new one's state, which holds `about`."""
        key = self._asking_tab(), name
        with self._changing:
            if key in self._latest:
                self._latest[key].cancel()
            job = LongJob(work, about)
            self._latest = self._latest | {key: job}
        return job.state()

    def states(self) -> dict[str, dict[str, Any]]:
        """By name. Where a tab has no job it sees another's, which may have been closed."""
        own = self._asking_tab()
        jobs = sorted(self._latest.items(), key=lambda entry: entry[0][0] == own)
        return {name: job.state() for (_, name), job in jobs}

    def __getitem__(self, id: str) -> LongJob:
        for job in self._latest.values():
            if job.id == id:
                return job
        raise InputError("that result has been replaced by a later one.")

    def close(self) -> None:
        """Cancels them all."""
        for job in self._latest.values():
            job.cancel()
