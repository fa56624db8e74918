"""The names that jobs and servers have in a trace and in the visit log."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.stations.servers import ServerState


def letters(number: int) -> str:
    """A, B, ... Z, AA, AB and so on."""
    last = chr(ord("A") + number % 26)
    return letters(number // 26 - 1) + last if number >= 26 else last


def server_name(server: ServerState) -> str:
    """Its team's name, with a number if the team has several. With no team name, a letter."""
    team = server.team
    if team.name is None:
        return letters(server.number)
    if len(team.servers) == 1 and not team.unlimited:
        return team.name
    return f"{team.name} {server.number + 1}"


def job_label(job: Job) -> str:
    """#7, or #7.2 for the second part of it. #7* is the work that it left behind at a timeout."""
    if job.is_orphan:
        return f"#{job.number}{job.part_label}*"
    return f"#{job.number}" if job.family is None else f"#{job.number}{job.part_label}"
