"""What editors may offer for keys whose type alone says only "text"."""

from sojourn.model.disciplines import DISCIPLINE_ARGUMENTS
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.planning.resolve import CHOICES

RANDOM_TIMES = {"interarrival", "service", "patience", "unavailable", "uptime", "repair"}
RULES = {
    "choose": CHOICES,
    "discipline": DISCIPLINE_ARGUMENTS,
}  # each rule's name, and the arguments that it takes
SUGGESTIONS = {key: list(rules) for key, rules in RULES.items()} | {"time_unit": list(TIME_UNITS)}
