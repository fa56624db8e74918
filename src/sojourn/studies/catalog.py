"""Every study, by name. The commands, and the kinds of saved result, come from here."""

from sojourn.studies.compare.request import COMPARE
from sojourn.studies.fit.request import FIT
from sojourn.studies.optimize.request import OPTIMIZE
from sojourn.studies.run.request import RUN
from sojourn.studies.solve.request import SOLVE
from sojourn.studies.staff.request import STAFF
from sojourn.studies.sweep.request import SWEEP

STUDIES = {each.name: each for each in (RUN, SWEEP, COMPARE, OPTIMIZE, STAFF, SOLVE, FIT)}
