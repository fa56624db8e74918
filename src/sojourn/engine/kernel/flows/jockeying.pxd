cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.reactions cimport Signal
from sojourn.engine.kernel.core.scheduler cimport Task
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.lanes cimport Lane


cdef class Jockeying(Task):
    cdef SystemState system
    cdef list copies, emptier
    cdef Py_ssize_t gap
    cdef bint is_moving

    cdef int note_leaver(self, Place copy) except -1
    @cython.locals(emptier=list, copy=Place, job=Job)
    cdef int run(self) except -1
    @cython.locals(mover=Job, job=Job, most=Py_ssize_t, index=Py_ssize_t)
    cdef Job mover_to(self, Place shorter)
    @cython.locals(system=SystemState, now=double, longer=Place, account=Account)
    cdef int move(self, Job job, Place shorter) except -1


cdef class Lookout(Signal):
    cdef Place copy
    cdef Jockeying jockeying
    cdef Py_ssize_t seen

    cdef int notice(self) except -1


@cython.locals(lane=Lane, job=Job, last=Job, priority=double)
cdef Job last_waiting(Place station)
cdef Job last_in(Lane lane)
@cython.locals(job=Job, last=Job)
cdef Job last_of(list jobs)
cdef bint is_behind(Job job, Job rival) noexcept
