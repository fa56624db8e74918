cimport cython

from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.core.steps cimport Steps
from sojourn.engine.kernel.core.tallies cimport Level, StaffAccount
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.shifts cimport ShiftChange


@cython.final
cdef class ClassQueue:
    cdef Level waiting
    cdef list relief

    @cython.locals(steps=Steps)
    cdef bint is_relieved(self) except -1


cdef class Stayers(Reaction):
    cdef ShiftChange roster
    cdef StaffAccount staffing
    cdef double units
    cdef readonly double level
    cdef readonly list queues, places, earlier
    cdef bint is_asleep

    cdef int follow(self) except -1
    cdef int run(self) except -1
    @cython.locals(change=double)
    cdef int change_to(self, double level) except -1
    @cython.locals(
        queue=ClassQueue, place=Place, staffing=StaffAccount, jobs=double, at_work=double,
        is_relieved=bint,
    )
    cdef double needed(self) except -1
