cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer
from sojourn.engine.kernel.core.primitives cimport Bins


@cython.final
cdef class Level:
    cdef readonly double count
    cdef double offset

    cdef inline void change(self, double amount, double now) noexcept
    cdef double area(self, double now) noexcept


@cython.final
cdef class Waste:
    cdef readonly Level level
    cdef list starts, late

    cdef int begin_period(self, double now) except -1
    @cython.locals(period=Py_ssize_t, since=double, until=double)
    cdef int add(self, double start, double end, double amount) except -1
    cdef bint is_in_latest_period(self, double time) except -1
    cdef double late_in(self, Py_ssize_t period) except -1


@cython.final
cdef class JobTally:
    cdef readonly bint measured
    cdef readonly int period
    cdef Bins waits, responses
    cdef readonly double arrivals, jobs_seen, started, at_once, wait, wait_max
    cdef readonly double served, total_wait, response, response_max
    cdef readonly double wait_judged, wait_met, response_judged, response_met
    cdef readonly double dropped, balked, abandoned, lost, abandon_time
    cdef readonly double timed_out, interrupted, merged

    cdef inline int start(self, double now, double wait, double target) except -1
    cdef inline int serve(self, double now, double response, double target) except -1
    cdef int write(self, Buffer cells) except -1


@cython.final
cdef class MeterReading:
    cdef readonly double span, jobs, queue, busy, blocked, away, present, departures
    cdef readonly double peak, last_event
    cdef readonly double setup, wasted, slots_taken, slots_given

    cdef int write_since(self, MeterReading before, Buffer cells) except -1


cdef class Meter:
    cdef readonly object label
    cdef readonly Level setup
    cdef readonly Waste waste

    cdef inline void read_work(self, MeterReading reading, double now) noexcept
    cdef begin_period(self, double now, bint measured)
    cpdef MeterReading read(self, double now, bint in_later_period)
    cdef JobTally tally_of(self, Py_ssize_t period)
    @cython.locals(tally=JobTally, late=double)
    cdef int write(self, Buffer cells, Py_ssize_t period, MeterReading before, MeterReading after) except -1


cdef class Census(Meter):
    cdef readonly Bins occupancy
    cdef bint counting
    cdef readonly Py_ssize_t count, peak, earlier_peak
    cdef readonly double last_change, since

    cdef inline int change(self, Py_ssize_t amount, double now) except -1
    cdef begin_period(self, double now, bint measured)
    cpdef MeterReading read(self, double now, bint in_later_period)


cdef class Account(Meter):
    cdef Census census
    cdef Bins waits, responses
    cdef readonly JobTally tally
    cdef readonly list tallies
    cdef readonly Level jobs, queue, busy, blocked
    cdef readonly double arrivals, departures
    cdef double peak, closes
    cdef public object histograms

    cdef inline int admit(self, double now, double target_wait) except -1
    cdef inline void enter(self, double now) noexcept
    cdef inline int replace_only_job(self, double now) except -1
    cdef inline int remove(self, double now) except -1
    cdef begin_period(self, double now, bint measured)
    cpdef MeterReading read(self, double now, bint in_later_period)
    @cython.locals(tally=JobTally)
    cdef JobTally tally_of(self, Py_ssize_t period)


cdef bint is_within(double duration, double target, double now) noexcept


cdef class StaffAccount(Meter):
    cdef readonly Level idle, busy, blocked, away, off_duty
    cdef double departures, closes
    cdef public SlotBook slots

    @cython.locals(count=double)
    cdef double present(self) noexcept
    cpdef MeterReading read(self, double now, bint in_later_period)
