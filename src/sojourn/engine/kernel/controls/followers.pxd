cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.stations.servers cimport TeamState
from sojourn.engine.kernel.stations.sharing cimport SharedStation
from sojourn.engine.kernel.stations.shifts cimport ShiftChange
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef double not_negative(RuleEvaluator evaluator, str noun) except -1


@cython.final
cdef class Headcount:
    cdef double total


cdef class LevelFollower(Reaction):
    cdef ShiftChange roster
    cdef RuleEvaluator level
    cdef Headcount hired
    cdef double most, peak

    @cython.locals(whole=double)
    cdef int run(self) except -1


cdef class GateFollower(Reaction):
    cdef StationNode station

    cdef int run(self) except -1


cdef class SpeedFollower(Reaction):
    cdef StationNode station
    cdef readonly RuleEvaluator speed

    @cython.locals(team=TeamState)
    cdef int run(self) except -1


cdef class SharedSpeedFollower(Reaction):
    cdef SharedStation station
    cdef readonly RuleEvaluator speed

    cdef int run(self) except -1
