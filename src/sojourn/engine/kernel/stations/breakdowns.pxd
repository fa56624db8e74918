cimport cython

from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.stations.servers cimport ServerState, UptimeClock
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.final
cdef class StopKind:
    cdef readonly Py_ssize_t number
    cdef readonly RandomStream uptimes
    cdef RandomStream repairs
    cdef bint only_while_serving, is_put_off
    cdef str work_done
    cdef public double first, every, priority
    cdef public object make_request

    cdef double first_from(self, double now) noexcept


@cython.final
cdef class StopClock:
    cdef readonly StopKind kind
    cdef double due, uptime_left, owed_since
    cdef bint is_wound
    cdef long long owed
    cdef readonly UnitRequest request

    cdef int wind(self, double now) except -1
    cdef inline void follow(self, bint serving, double now) noexcept
    cdef void strike(self) noexcept


cdef class BreakdownCycle(UptimeClock):
    cdef readonly StationNode station
    cdef readonly ServerState server
    cdef list clocks
    cdef bint follows_service, is_lazy
    cdef readonly bint is_repair
    cdef readonly StopClock current, striking, lone_clock
    cdef double repair_time, repair_ends
    cdef readonly Claim crew
    cdef long long usual_order

    @cython.locals(clock=StopClock, now=double)
    cdef int open(self) except -1
    @cython.locals(
        server=ServerState, first=StopClock, clock=StopClock, time=double, index=Py_ssize_t,
        is_left=bint,
    )
    cdef int schedule(self) except -1
    @cython.locals(system=SystemState)
    cdef inline int move_to(self, double time, long long order) except -1
    @cython.locals(now=double, index=Py_ssize_t)
    cdef int follow(self, bint serving) except -1
    @cython.locals(system=SystemState, clock=StopClock)
    cdef int fire(self) except -1
    cdef int enter_calendar(self) except -1
    cdef bint may_begin(self, StopClock clock) noexcept
    @cython.locals(first=StopClock, clock=StopClock, index=Py_ssize_t)
    cdef StopClock next_owed(self)
    cdef int catch_up(self) except -1
    @cython.locals(
        station=StationNode, server=ServerState, kind=StopKind, index=Py_ssize_t, was_broken=bint,
        ends=object,
    )
    cdef int begin(self, StopClock clock) except -1
    @cython.locals(system=SystemState)
    cdef int take_crew(self, Claim units) except -1
    @cython.locals(station=StationNode, server=ServerState, following=StopClock)
    cdef int end_repair(self) except -1


cdef bint strikes_before(StopClock clock, StopClock other) noexcept
