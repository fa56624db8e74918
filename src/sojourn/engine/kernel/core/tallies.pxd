cimport cython

from sojourn.engine.kernel.core.primitives cimport Bins


@cython.final
cdef class Level:
    cdef readonly double count
    cdef double offset

    cdef inline void change(self, double amount, double now) noexcept
    cdef double area(self, double now) noexcept


@cython.final
cdef class JobTally:
    cdef readonly bint measured
    cdef Bins waits, responses
    cdef readonly double arrivals, jobs_seen, started, at_once, wait, wait_max, served, total_wait, response, response_max
    cdef readonly double wait_judged, wait_met, response_judged, response_met
    cdef readonly double dropped, balked, abandoned, lost, abandon_time

    cdef inline int start(self, double now, double wait, double target) except -1
    cdef inline int serve(self, double now, double response, double target) except -1


cdef class Meter:
    cdef readonly object label


@cython.final
cdef class Census(Meter):
    cdef readonly Bins occupancy
    cdef bint counting
    cdef readonly Py_ssize_t count, peak, earlier_peak
    cdef readonly double last_change, since

    cdef inline int change(self, Py_ssize_t amount, double now) except -1


@cython.final
cdef class Account(Meter):
    cdef Census census
    cdef Bins waits, responses
    cdef readonly JobTally tally
    cdef readonly list tallies
    cdef readonly Level jobs, queue, busy, blocked
    cdef readonly double arrivals, departures
    cdef double peak, closes

    cdef inline int admit(self, double now, double target_wait) except -1
    cdef inline void enter(self, double now) noexcept
    cdef inline int replace_only_job(self, double now) except -1
    cdef inline int remove(self, double now) except -1


cdef bint is_within(double duration, double target, double now) noexcept


@cython.final
cdef class StaffAccount(Meter):
    cdef readonly Level idle, busy, blocked, away, off_duty
    cdef double departures, closes
