"""What the user may say about an interval report, beside what they may say about any log."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from sojourn.errors import InputError, listing, shorten, suggest

DAY = 86400
KINDS = "log", "history", "forecast"
QUEUES = "shared", "separate"
# Lengths of time, each of which a column gives as a mean, or as a total under `total_ROLE`.
TIMES = "handle", "talk", "hold", "wrap", "wait", "abandon_time"
ROLES = (
    *("date", "weekday", "start", "end", "queue"),
    *("calls", "answered", "handled", "held", "abandoned", "abandon_fraction"),
    *TIMES,
    *(f"total_{role}" for role in TIMES),
    *("service_level", "agents"),
)
_HOURS = re.compile(r"(\d\d?)(?::([0-5]\d))? ?(?:[-–]|\.\.|to) ?(\d\d?)(?::([0-5]\d))?")


@dataclass(frozen=True)
class ReportChoices:
    """Each field is a keyword of `fit` and of `staff`. Times are as the user wrote them."""

    kind: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # headers by role
    queues: str | None = None
    hours: str | None = None
    target_wait: Any = None
    patience: Any = None
    handle_time: Any = None
    handle_spread: Any = None

    def __post_init__(self) -> None:
        for name, known in (("kind", KINDS), ("queues", QUEUES)):
            if (value := getattr(self, name)) not in (None, *known):
                cause = f"it is '{shorten(str(value))}', but it must be {listing(known, 'or')}."
                raise InputError(cause, (name,))

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> ReportChoices:
        """From a study's keywords, of which it takes its own."""
        given = {own.name: keywords.get(own.name) for own in fields(cls)}
        return cls(**given | {"columns": _by_role(given["columns"] or {})})  # type: ignore[arg-type]

    def opening(self) -> tuple[float, float] | None:
        """The seconds from midnight to the start of the `hours`, and how long they last."""
        if self.hours is None:
            return None
        found = _HOURS.fullmatch(str(self.hours).strip())
        ends = [3600 * int(found[at]) + 60 * int(found[at + 1] or 0) for at in (1, 3) if found]
        if not ends or max(ends) > DAY:
            cause = f"it is '{shorten(str(self.hours))}', but it must be such as 08:00-18:00."
            raise InputError(cause, ("hours",))
        return ends[0], (ends[1] - ends[0]) % DAY or DAY

    def options(self) -> dict[str, Any]:
        """Those that were made, by the names of the command's options."""
        made = {own.name.replace("_", "-"): getattr(self, own.name) for own in fields(self)}
        columns = [f"{role}={header}" for role, header in made.pop("columns").items()]
        made = {name: str(value) for name, value in made.items() if value is not None}
        return made | ({"column": columns} if columns else {})


def _by_role(given: Any) -> dict[str, str]:
    if not isinstance(given, Mapping):
        texts = map(str, given if isinstance(given, list | tuple) else [given])
        pairs = [text.partition("=")[::2] for text in texts]
    else:
        pairs = [(str(role), str(header)) for role, header in given.items()]
    found: dict[str, str] = {}
    for written, header in pairs:
        role = written.strip().casefold().replace("-", "_")
        if not header.strip():
            cause = f"'{shorten(written)}' must be written ROLE=HEADER, as in calls=Offered."
        elif role not in ROLES:
            cause = f"there is no role '{shorten(written)}'. {suggest(role, ROLES)}"
        elif found.keys() & {role, f"total_{role}", role.removeprefix("total_")}:
            cause = f"'{role}' is given twice. Remove one."
        else:
            found[role] = header.strip()
            continue
        raise InputError(cause, ("column",))
    return found
