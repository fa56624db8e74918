cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer
from sojourn.engine.kernel.core.streams cimport Tap
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.core.tallies cimport Meter, MeterReading, StaffAccount


@cython.final
cdef class NoiseSum:
    cdef double amount


@cython.final
cdef class NoiseLink:
    cdef NoiseSum target
    cdef double factor
    cdef NoiseLink following


cdef inline void spread_noise(NoiseLink link, double noise) noexcept
cdef inline double positive_part(double number) noexcept


@cython.final
cdef class NoiseTally:
    cdef double inflow, service, upstream, squares
    cdef double by_work, by_backlog, by_root, by_full, by_near, by_lately
    cdef double inflow_by_backlog, service_by_lately, upstream_by_backlog, far, far_by_backlog
    cdef double opening, closing

    cdef int write(self, Buffer cells) except -1


cdef class NoiseMeter(Meter):
    cdef SystemState system
    cdef readonly list places, staffings, accounts
    cdef readonly NoiseSum inflow, service, upstream, squares, far
    cdef NoiseTally tally
    cdef list tallies
    cdef public double jobs_per_tick, in_hand
    cdef public bint does_all_work, is_unlimited
    cdef double far_seen, work, busy_before, unserved, looked_at
    cdef double excess, backlog, root, full, near, lately

    @cython.locals(tally=NoiseTally, net=double)
    cdef inline void settle(self) noexcept
    @cython.locals(
        index=Py_ssize_t, staffing=StaffAccount,
        jobs=double, idle=double, servers=double, busy=double,
    )
    cdef int look(self) except -1
    @cython.locals(index=Py_ssize_t, lost=double)
    cdef int forget_lost_work(self, double jobs) except -1
    @cython.locals(
        index=Py_ssize_t, staffing=StaffAccount, work=double, servers=double, busy=double
    )
    cdef double level(self, double now) except? -1
    @cython.locals(level=double)
    cdef begin_period(self, double now, bint measured)
    cpdef MeterReading read(self, double now, bint in_later_period)
    @cython.locals(tally=NoiseTally)
    cdef int write(
        self, Buffer cells, Py_ssize_t period, MeterReading before, MeterReading after
    ) except -1


cdef class AmountTap(Tap):
    cdef double per_mean, second
    cdef NoiseLink links, square
    cdef public NoiseMeter meter
    cdef public bint is_work

    @cython.locals(noise=double)
    cdef int note(self, double value) except -1


cdef class PickTap(Tap):
    cdef list outcomes

    @cython.locals(outcome=Py_ssize_t)
    cdef int note(self, double value) except -1
