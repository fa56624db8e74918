"""Which keys a form shows first, how it folds the others, and the words for each choice."""

from __future__ import annotations

from typing import NamedTuple

from sojourn.model.clock import WEEKDAYS

# Shown first and always. Other keys are folded away until they are given.
FIRST = {
    "Source": ["interarrival", "rate", "times", "until", "to"],
    "Station": ["servers", "service", "to"],
    "Join": ["needs", "to"],
    "Network": ["name", "time_unit", "parameters", "run"],
    "RunSettings": ["clock", "first_day", "until", "replications"],
    "JobClass": ["priority"],
    "Server": ["count", "classes"],
    "Visit": ["service"],
    "Step": ["at"],
    "Branch": ["if", "to"],
    "Breakdown": ["uptime", "every", "repair"],
    "Batch": ["min", "max"],
    "Slots": ["count", "every"],
    "Control": ["every", "when", "assign"],
    "CustomMeasure": ["per_job", "over_time", "per_run", "at"],
}

# The folds of the long forms. A key that is in none goes under "More".
_OF_A_VISIT = {
    "Queue and targets": "target_wait target_service_level target_response capacity when_full "
    "on_drop discipline priority preempt on_interrupt start_if min_wait when_blocked",
    "Giving up": "patience balk on_abandon timeout on_timeout",
    "Breaks and stops": "unavailable setup breakdown shift_end stay_until_empty speed pick",
    "Pools, batches and slots": "uses acquire release batch slots",
    "Classes and routing": "per_class choose becomes assign split",
}
TOPICS = {
    "Station": _OF_A_VISIT,
    "Visit": _OF_A_VISIT,
    "Source": {"Attributes and class": "attributes class"},
    "Network": {
        "Your own words": "job_word server_word",
        "Classes and pools": "classes pools",
        "Measures and scenarios": "measures scenarios",
        "Variables and controls": "variables controls",
    },
}


class Alternatives(NamedTuple):
    """Keys of which a group has just one. Each has its words, and what choosing it writes."""

    label: str
    keys: dict[str, tuple[str, dict[str, str]]]


ALTERNATIVES = {
    "Source": Alternatives(
        "Arrivals are given by",
        {
            "interarrival": ("The time between them", {"interarrival": "exponential(mean=5)"}),
            "rate": ("A rate, or a timetable of rates", {"rate": "0.2"}),
            "times": ("A list of times", {"times": "[0, 5, 10]"}),
        },
    ),
    "Breakdown": Alternatives(
        "Kind",
        {
            "uptime": ("A failure", {"uptime": "exponential(mean=480)"}),
            "every": ("A planned stop", {"every": "480"}),
        },
    ),
    "Control": Alternatives(
        "It acts",
        {
            "every": ("At intervals", {"every": "60"}),
            "when": ("When something happens", {"when": "false"}),
        },
    ),
    "CustomMeasure": Alternatives(
        "Averaged over",
        {
            "per_job": ("Jobs", {"per_job": "job.age", "at": "exit"}),
            "over_time": ("Time", {"over_time": "0"}),
            "per_run": ("Replications", {"per_run": "system.wait"}),
        },
    ),
}
# Keys that mean something only beside another.
BESIDE = {("CustomMeasure", "at"): "per_job", ("Breakdown", "first"): "every"}
BESIDE |= {("Breakdown", "clock"): "uptime"}

# What a choice with no default of its own does when it is left out.
UNSET = {
    "discipline": "Default: first come, first served",
    "choose": "Default",
    "preempt": "Never",
}

# What the button that adds one calls it, and the keys with which a new one works as it stands.
NEW = {
    "Breakdown": ("a breakdown or a stop", {"uptime": "exponential(mean=480)", "repair": "10"}),
    "Control": ("a control", {"every": "60"}),
    "CustomMeasure": ("a measure", {"per_job": "job.age", "at": "exit"}),
    "Server": ("a team", {"count": "1"}),  # written out, so that a study can vary it
    "Step": ("a step", {}),
}

# By the word in the file, or where that means two things, by its key and the word.
CHOICES = {
    "fifo": "First come, first served",
    "lifo": "Last come, first served",
    "random": "At random",
    "shortest_first": "Shortest job first",
    "srpt": "Least work left first, interrupting",
    "ps": "All at once, sharing the servers",
    "round_robin": "In turn",
    "least": "The one with the least…",
    "shortest_queue": "The shortest queue",
    "first_with_room": "The first that has room",
    "all": "All of them, to be joined later",
    "first": "The first in the list",
    "longest_idle": "The one idle for longest",
    "drop": "It is turned away",
    "block": "It is held up where it is",
    "keep_place": "It keeps its place",
    "free_place": "It frees its place",
    "resume": "It is interrupted, and resumes later",
    "restart": "It is interrupted, and starts again",
    "resample": "It starts again, with a new time",
    "finish": "It is finished first",
    "always": "All the time",
    "busy": "Only while serving",
    "stop": "Is dropped",
    "continue": "Is still done",
    "longest": "Its longest job's time",
    "time first": "Its first job's time",
    "upstream_first": "Upstream ones first",
    "departures_first": "Departures before arrivals",
    "true": "Yes",
    "false": "No",
    **{day: day for day in WEEKDAYS},
}
ARGUMENTS = {
    "of": "Of this many, picked at random",
    "limit": "Most jobs at once",
    "weight": "Weight",
    "quantum": "Length of a turn",
    "overhead": "Time to switch",
    "...": "Least of",
}
