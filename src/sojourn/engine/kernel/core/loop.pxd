cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.core.system cimport SystemState


@cython.final
cdef class Quota:
    cdef list accounts
    cdef bint of_departures
    cdef double count, before

    @cython.locals(account=Account)
    cdef double reached(self) except? -1


@cython.final
cdef class EventLoop:
    cdef SystemState system
    cdef object window, watchdog
    cdef list quotas, awaited
    cdef readonly double end, last_time
    cdef double barrier
    cdef bint is_open
    cdef public bint is_cut
    cdef long long next_check, jobless_events

    @cython.locals(quota=Quota)
    cpdef cross(self, double time)
    cpdef bint is_over(self) except -1
    cdef bint has_work(self, double time) noexcept
    cdef bint awaits_jobs(self) except -1
    cpdef step(self, long long count, double pause, pulse)
    @cython.locals(quota=Quota)
    cpdef check_quotas(self)
    cpdef run(self, double pause, pulse)
    @cython.locals(quota=Quota)
    cdef double progress(self) except? -1


cdef bint is_measured(Job job) noexcept
