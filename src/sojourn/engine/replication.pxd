cimport cython

from .jobs cimport Job
from .tallies cimport Account
from .world cimport World


@cython.final
cdef class Quota:
    cdef list accounts
    cdef bint of_departures
    cdef double count, before

    @cython.locals(account=Account)
    cdef double reached(self) except? -1


@cython.final
cdef class Replication:
    cdef readonly double scale, end, last_time, barrier
    cdef readonly World world
    cdef readonly object once_draws, supplies, assembly, window, last_seen
    cdef readonly list places, quotas, injections
    cdef list awaited
    cdef readonly bint is_open
    cdef public bint is_cut
    cdef long long next_check, next_deadlock_check, jobless_events

    @cython.locals(quota=Quota)
    cdef cross(self, double time)
    cpdef bint is_over(self) except -1
    cdef bint awaits_jobs(self) except -1
    cpdef step(self, long long count, double pause)
    @cython.locals(quota=Quota)
    cdef check_quotas(self)
    cpdef bint check_health_if_due(self) except -1
    cpdef run(self, long long count, double pause, pulse)
    @cython.locals(quota=Quota)
    cdef double progress(self) except? -1


cdef bint is_measured(Job job) noexcept
