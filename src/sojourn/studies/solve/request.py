"""What `solve` can be asked."""

from sojourn.formats.output_kinds import FIGURES
from sojourn.studies.common.request import EVERYTHING, MODEL, SET, Request

SOLVE = Request(
    "solve",
    "Give the exact steady state from queueing theory, where a method applies.",
    (MODEL, SET),
    views=(EVERYTHING,),
    table=FIGURES,
    simulates=False,
)
