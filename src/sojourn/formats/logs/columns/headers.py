"""What a column's header says that it holds."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from sojourn.io.tables.dialect import folded, without_unit
from sojourn.io.units import split_header

# For each role, the likeliest name comes first.
_OBVIOUS = {
    "arrival": (
        "arrival arrival_time arrived arrived_at arrive arrival_timestamp arrival_datetime "
        "time_of_arrival arrivals check_in check_in_time created created_at received received_at "
        "entered entry_time time_in opened opened_at enabled_time enable_time timestamp datetime "
        "time time:timestamp event_time arrival_date"
    ),
    "queued": "queued queued_at enqueued enqueued_at",
    "start": (
        "service_start service_start_time start start_time started started_at start_timestamp "
        "answer_time answered_at begin begin_time service_start_date"
    ),
    "end": (
        "end end_time ended ended_at service_end service_end_time end_timestamp finish "
        "finish_time finished finished_at completed_at complete_timestamp completion_time "
        "service_end_date resolved resolved_at solved solved_at"
    ),
    "departure": (
        "departure departure_time departed departed_at exit_time left_at time_out exit_date"
    ),
    "duration": (
        "duration service_time service_duration service handle_time handling_time processing_time "
        "talk_time call_duration"
    ),
    "wait": "wait wait_time waiting_time waiting waited queue_time time_in_queue",
    "date": "date arrival_date call_date day datum fecha",
    "outcome": (
        "outcome disposition record_type status result call_status call_outcome call_result "
        "status_code http_status sc_status response_code state"
    ),
    "station": (
        "station activity activity_name concept:name node stage step process_step workstation "
        "work_center activity_en"
    ),
    "case": (
        "case case_id case:concept:name job job_id visit_id encounter_id stay_id patient "
        "patient_id customer customer_id order_id work_order ticket ticket_id id_number call_id id "
        "contact_id request_id trace_id issue_key case_key"
    ),
    "class": (
        "class job_class customer_class type call_type category skill queue queue_name issue_type "
        "ticket_type request_type"
    ),
    "server": (
        "server server_id agent agent_id agent_name operator resource org:resource teller staff "
        "worker employee employee_id assignee assigned_to doctor physician provider clinician "
        "technician cashier machine machine_id"
    ),
    "priority": "priority prio acuity esi triage_level triage_category urgency severity",
    "count": (
        "count calls arrivals volume requests jobs visits contacts offered calls_offered "
        "call_count request_count number_of_calls number_of_arrivals number_of_requests"
    ),
}
OBVIOUS = {role: [folded(name) for name in names.split()] for role, names in _OBVIOUS.items()}

_PHRASES = {
    "check in|checked in|sign in|signed in": "checkin",
    "check out|checked out|drop off": "checkout",
    "wrap up|after call work|after contact work|after call|post call": "wrap",
    "time stamp": "timestamp",
    "hang up|hung up": "hangup",
    "pick up|picked up": "pickup",
    "speed of answer|time to answer|wartezeit|attente|espera": "wait time",
    "length of stay|time taken|time in system|total time|total duration": "stay time",
    "billsec|billable seconds|gesprächsdauer": "billed time",
    "dauer|durée|duración": "duration",
}


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


# The stretches of a visit, each of which has a beginning, an end and a length.
_STRETCH = _by_word(
    {
        "menu": "vru ivr menu",
        "wait": "q queue queuing queueing wait waiting waited asa",
        "ring": "ring ringing alert alerting",
        "service": (
            "ser svc service serving processing treatment consultation execution spent worked"
        ),
        "talk": "talk talking billed interaction conversation",
        "handle": "handle handling aht",
        "hold": "hold held",
        "wrap": "wrap wrapup acw",
        "stay": "stay los sojourn response latency elapsed turnaround",
        "patience": "abandon abandoned abandonment",
    }
)
_EDGE = _by_word(
    {
        "begins": "start started begin began begins starts beginn début inicio",
        "enters": "entry entered enter in joined",
        "ends": "end ended ends finish finished stop complete completed completion ende fin",
        "leaves": "exit out left",
    }
)
_EVENT = _by_word(
    {
        "arrival": (
            "arrival arrived arrive checkin created creation opened open received initiation "
            "initiated offered submitted submit requested registered registration admit admitted "
            "admission reported enabled ankunft arrivée llegada"
        ),
        "queued": "queued enqueue enqueued",
        "dequeued": "dequeue dequeued",
        "start": "answer answered connect connected pickup accepted seen called",
        "end": "resolved solved closed close disconnect disconnected hangup done",
        "departure": "departure departed depart discharge discharged disch checkout dropoff",
    }
)
# The roles of a stretch's beginning, its end and its length.
_ROLES: dict[str, tuple[str | None, str | None, str]] = {
    "menu": ("arrival", "queued", "queued"),
    "wait": ("queued", "dequeued", "wait"),
    "ring": ("ring", None, "ring"),
    "service": ("start", "end", "duration"),
    "talk": ("start", "end", "duration"),
    "handle": ("start", "end", "duration"),
    "hold": (None, None, "hold"),
    "wrap": (None, "wrap", "wrap"),
    "stay": ("arrival", "departure", "stay"),
    "patience": ("dequeued", "dequeued", "dequeued"),
}
_BARE = {"begins": "start", "enters": "arrival", "ends": "end", "leaves": "departure"}
_WHEN = _set_of("time timestamp datetime date stamp ts dt dttm at on zeit heure hora")
_HOW_LONG = _set_of("time duration dur length")
_FILLER = _set_of(
    "of to the by utc local gmt call contact job request agent customer caller patient ticket "
    "visit event total avg actual sys"
)
# Times that were planned, or that belong to the record and not to the visit.
_ASIDE = _set_of(
    "scheduled schedule planned plan booked booking appointment appt due deadline target sla "
    "expected estimated promised updated update modified changed viewed birth dob death export "
    "exported imported loaded shift"
)
_CODES = _set_of(
    "id ids uuid guid uniqueid key no nr number code index idx ref reference zip postcode phone "
    "mrn ani dnis src dst ext extension line port status variant version unnamed year month week "
    "weekday day hour date flag"
)
_ALSO_LABELS = _set_of("queue q menu ivr abandon abandoned response held")
_NO_LABELS = _set_of("time duration wait total")
_IDS = _set_of("id uuid guid uniqueid")


class HeaderMeaning(NamedTuple):
    """A header's role if its column holds moments, and its role if it holds lengths of time."""

    moment: str | None = None
    length: str | None = None
    stretch: str | None = None  # the part of a visit that it names, such as "talk"
    is_loose: bool = False  # it has other words too, as "Triage start" has
    is_bare: bool = False  # it names no part, as "Start" and "Duration" don't
    may_be_label: bool = False  # plain numbers under it are no times, as under "Queue"


def bare_name(header: str) -> str:
    """Without its unit, letter case or spacing."""
    return re.sub("[.@]", "", folded(without_unit(split_header(header)[0])))


@lru_cache(maxsize=4096)
def words_in(header: str) -> tuple[str, ...]:
    """In lower case and without the unit: "callStartTime (s)" has call, start and time."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", without_unit(split_header(header)[0])[:200])
    text = " ".join(re.findall(r"[^\W_]+", name.casefold()))
    text = re.sub(r"(?<=\w\w)(?<!date)(?<!\bup)(timestamp|datetime|time|date)\b", r" \1", text)
    for phrases, word in _PHRASES.items():
        text = re.sub(rf"\b({phrases})\b", word, text)
    return tuple(text.split())


def is_aside(header: str) -> bool:
    """Whether a time under it is not one at which something happened to the job."""
    return header.startswith(("case:", "(case)")) or not _ASIDE.isdisjoint(words_in(header))


def names_code(header: str) -> bool:
    """Whether numbers under it are labels, and not amounts."""
    words = words_in(header)
    if not words or words[0] == "unnamed":
        return True
    if any(bare_name(header) in OBVIOUS[role] for role in ("case", "station", "class", "server")):
        return True
    return words[-1] in _CODES and split_header(header)[1] is None


def names_id(header: str) -> bool:
    """Whether it ends as "Call ID" does."""
    return not _IDS.isdisjoint(words_in(header)[-1:])


def step_named(header: str) -> tuple[tuple[str, ...], str] | None:
    """For "Triage start time": the step's words, and which of its edges this is."""
    words = words_in(header)
    edges = [_EDGE[word] for word in words if word in _EDGE]
    rest = tuple(word for word in words if not (word in _EDGE or word in _WHEN))
    is_own = any(word not in _FILLER for word in rest)
    is_work = all(_STRETCH.get(word, "service") == "service" for word in rest)
    is_step = len(edges) == 1 and is_own and is_work and not is_aside(header)
    return (rest, edges[0]) if is_step and not set(rest) & (_CODES - _WHEN) else None


def names_server(header: str, step: tuple[str, ...]) -> bool:
    """Whether it says who did that step, as "Triage nurse" does, or "Doctor" for that step."""
    words = set(words_in(header))
    people = {*OBVIOUS["server"], "nurse", "by", "name", "id"}
    return set(step) <= words and words - set(step) <= people and bool(words & people)


def meaning_of(header: str) -> HeaderMeaning:
    """Made from its words, so that "q_start" and "Time answered" need no entry of their own."""
    words = words_in(header)
    if not words or is_aside(header):
        return HeaderMeaning()
    stretches, edges, events = (
        [known[word] for word in words if word in known] for known in (_STRETCH, _EDGE, _EVENT)
    )
    known_words = _STRETCH, _EDGE, _EVENT, _WHEN, _HOW_LONG, _FILLER
    is_loose = not all(any(word in known for known in known_words) for word in words)
    is_length = "duration" in words or "length" in words
    if stretches:
        # "Queue answer time" is an answer, and "Queue wait time" a wait.
        stretch, edge = stretches[-1], edges[-1] if edges else None
        begins, ends, length = _ROLES[stretch]
        moment = ends if edge in ("ends", "leaves") or stretch == "wrap" else begins
        if edge is None and stretch in ("stay", "talk", "handle"):
            moment = None
        if edge is not None and "in" not in words:
            is_begun = stretch == "wrap" and edge == "begins"
            return HeaderMeaning(None if is_begun else moment, None, stretch, is_loose)
        is_label = not _ALSO_LABELS.isdisjoint(words) and _NO_LABELS.isdisjoint(words)
        is_label &= split_header(header)[1] is None
        moment = None if is_length else events[-1] if events else moment
        return HeaderMeaning(moment, length, stretch, is_loose, False, is_label)
    if events and {"begins", "ends"} & set(edges):
        return HeaderMeaning(_BARE[edges[-1]], None, None, True, True)  # as in "Registration end"
    if events:
        answer = "wait" if events[-1] == "start" and not _HOW_LONG.isdisjoint(words) else None
        return HeaderMeaning(None if is_length else events[-1], answer, None, is_loose)
    if edges:
        return HeaderMeaning(None if is_length else _BARE[edges[-1]], None, None, is_loose, True)
    if is_length:
        is_timed = "duration" in words or len(words) > 1
        return HeaderMeaning(None, "duration" if is_timed else None, None, is_loose, True)
    if not is_loose and not _WHEN.isdisjoint(words):
        is_stay = "time" in words and len(words) > 1 and "date" not in words
        return HeaderMeaning("arrival", "stay" if is_stay else None, None, False, True)
    return HeaderMeaning()
