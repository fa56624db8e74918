"""Which column plays which role: as the user names them, or else by their obvious names."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from sojourn.errors import InputError, listing
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.io.tables.dates import is_worded_date
from sojourn.io.tables.dialect import folded, without_unit
from sojourn.io.tables.table import DataColumn, DataTable
from sojourn.io.units import split_header

# For each role, the likeliest name comes first.
_OBVIOUS = {
    "arrival": (
        "arrival arrival_time arrived arrived_at arrive arrival_timestamp arrival_datetime "
        "time_of_arrival arrivals queued queued_at enqueued enqueued_at check_in check_in_time "
        "created created_at received received_at entered entry_time time_in timestamp datetime "
        "time time:timestamp arrival_date"
    ),
    "start": (
        "start start_time started started_at service_start service_start_time start_timestamp "
        "answer_time answered_at begin begin_time service_start_date"
    ),
    "end": (
        "end end_time ended ended_at service_end service_end_time end_timestamp finish "
        "finish_time finished finished_at completed_at complete_timestamp completion_time "
        "service_end_date"
    ),
    "departure": (
        "departure departure_time departed departed_at exit_time left_at time_out exit_date"
    ),
    "duration": (
        "duration service_time service_duration service handle_time handling_time processing_time "
        "talk_time call_duration"
    ),
    "wait": "wait wait_time waiting_time waiting waited queue_time time_in_queue",
    "date": "date arrival_date call_date day",
    "outcome": "outcome disposition record_type status result",
    "station": "station activity concept:name node stage step",
    "case": (
        "case case_id case:concept:name job job_id patient patient_id customer customer_id order_id ticket "
        "ticket_id id_number call_id id"
    ),
    "class": "class job_class customer_class type call_type category",
    "server": (
        "server server_id agent agent_id agent_name operator resource org:resource teller staff "
        "worker"
    ),
}
OBVIOUS = {role: names.split() for role, names in _OBVIOUS.items()}
TIMED = ("arrival", "start", "end", "departure", "duration", "wait")


def expected_names(choices: Choices) -> list[str]:
    """What the header row may hold, by which it is told from a title."""
    return [*choices.columns.values(), *(name for role in TIMED for name in OBVIOUS[role])]


def find_roles(table: DataTable, choices: Choices) -> dict[str, DataColumn]:
    """The column for each role that has one. No log does without an arrival or a start."""
    named = {role: name for role, name in choices.columns.items() if name != NO_COLUMN}
    found = {role: table.column(name) for role, name in named.items()}
    for role in (role for role in OBVIOUS if role not in choices.columns):
        taken = {column.place for column in found.values()}
        if column := next(
            (each for each in _obvious(table, role) if each.place not in taken), None
        ):
            found[role] = column
    if not {"arrival", "start"} & set(found):
        headers = [header for header in table.headers if header]
        if len(table.headers) == 1 and not found:
            return {"arrival": DataColumn(table, 0)}
        if "date" in found and ":" in found["date"].shown(0):
            found["arrival"] = found.pop("date")
        elif not headers:
            raise InputError(
                f"'{table.text.name}' has no header row. Add one, such as: arrival,start,end."
            )
        else:
            raise InputError(
                f"'{table.text.name}' has no column with an obvious name for the arrival time. "
                f"Name it with {choices.spell('arrival')}. "
                f"The columns are {listing(headers, most=30)}."
            )
    return {role: found[role] for role in OBVIOUS if role in found}


def _obvious(table: DataTable, role: str) -> Iterator[DataColumn]:
    bare = [folded(without_unit(split_header(header)[0])) for header in table.headers]
    for name in map(folded, OBVIOUS[role]):
        places = [place for place, header in enumerate(bare) if header == name]
        if len(places) > 1:
            twins = listing(f"'{table.headers[place]}'" for place in places)
            raise InputError(
                f"'{table.text.name}' has {twins}, and either may be the {role}. "
                "Rename one, or name it."
            )
        for column in (DataColumn(table, place) for place in places):
            # A column called "service" may as well hold the kind of service, and one called "day" a
            # weekday.
            if role not in (*TIMED, "date") or _holds_digits(column):
                yield column


def _holds_digits(column: DataColumn) -> bool:
    cells = column.cells.iloc[
        np.flatnonzero(column.cells.notna())[:: max(len(column.cells) // 500, 1)]
    ]
    return any(
        re.match(r"[-+.,\d]|.*\d:\d|.*\d{4}$|PT\d", cell) or is_worded_date(cell)
        for cell in map(str, cells)
    )


def date_column(
    column: DataColumn, roles: dict[str, DataColumn], is_first: bool
) -> DataColumn | None:
    """The dates of a column of clock times.

    They are 'Start date' for 'Start time', or the log's own dates for its first times.
    """
    if is_first and "date" in roles:
        return roles["date"]
    name = folded(column.name)
    return column.table.find(name.removesuffix("time") + "date") if name.endswith("time") else None


def named_column(table: DataTable, role: str, choices: Choices) -> DataColumn | None:
    """The column that the user names for a role, or else the one with its likeliest name."""
    if role in choices.columns:
        return None if choices.columns[role] == NO_COLUMN else table.column(choices.columns[role])
    return next(_obvious(table, role), None)
