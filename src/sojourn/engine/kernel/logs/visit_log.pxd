cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.stations.servers cimport ServerState


@cython.final
cdef class OpenVisit:
    cdef str job, job_class, station, server
    cdef object arrival, start, end, wait, service, serving_since

    cdef int begin_service(self, now, str server) except -1
    cdef int stop_service(self, now) except -1
    cpdef tuple row(self, departure, str outcome, str target)


cdef without_rounding_error(duration)


@cython.final
cdef class VisitLog:
    cdef SystemState system
    cdef double scale
    cdef set stations
    cdef dict open
    cdef list closed

    cdef OpenVisit visit_of(self, Job job)
    @cython.locals(visit=OpenVisit)
    cdef int follow_service(self, bint is_start, Job job, ServerState server, now) except -1
    cdef int close(self, OpenVisit visit, str outcome, str target, now) except -1
