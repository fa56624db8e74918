cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.scheduler cimport Task
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.final
cdef class Contender:
    cdef Job job
    cdef Destination origin
    cdef double priority
    cdef bint is_blocked


cdef class Contest(Task):
    cdef StationNode station
    cdef long long early_order
    cdef double worst_priority
    cdef list contenders
    cdef Py_ssize_t judged
    cdef Job guest, probe

    cdef bint detains(self, Job job, Destination origin) except -1
    cdef int note_blocked(self, Job job) except -1
    @cython.locals(place=Py_ssize_t)
    cdef bint add(self, Job job, Destination origin, double priority) except -1
    cdef int look_in(self, long long order) except -1
    @cython.locals(contender=Contender)
    cdef int run(self) except -1
    cdef bint has_place_for(self, Job job) except -1
    @cython.locals(preemptor=Preemptor)
    cdef bint could_start(self, Job job) except -1
    @cython.locals(preemptor=Preemptor, lane=Lane, index=Py_ssize_t)
    cdef bint takes_freed_server(self, Job job) except -1
    @cython.locals(station=StationNode, job=Job, server=ServerState, leaving=list)
    cdef int judge(self, Contender contender) except -1
    @cython.locals(preemptor=Preemptor, server=ServerState, leaving=list)
    cdef list displaced_by(self, Job job)
    @cython.locals(probe=Job, system=SystemState)
    cdef Job probe_for(self, Job job)
