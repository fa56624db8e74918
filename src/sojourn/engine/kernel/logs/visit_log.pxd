cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.stations.servers cimport ServerState


@cython.final
cdef class OpenVisit:
    cdef str job, job_class, station, server
    cdef object arrival, start, end, wait, service, setup, working_since
    cdef bint is_setting_up

    cdef int begin_work(self, now, str server, bint is_setup) except -1
    cdef int stop_work(self, now) except -1
    cdef tuple row(self, departure, str outcome, str target)


cdef without_rounding_error(duration)


@cython.final
cdef class VisitLog:
    cdef SystemState system
    cdef double scale
    cdef set stations
    cdef bint has_setups
    cdef dict open
    cdef list closed

    @cython.locals(visit=OpenVisit)
    cdef int follow(self, str kind, str station, Job job, detail, now) except -1
    @cython.locals(visit=OpenVisit)
    cdef int follow_work(self, str kind, Job job, ServerState server, now) except -1
    cdef int close(self, OpenVisit visit, str kind, str target, now) except -1
    cdef tuple row_of(self, OpenVisit visit, departure, str outcome, str target)
