cimport cython

from sojourn.engine.kernel.core.jobs cimport Job, Work
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.core.primitives cimport KernelEvent, Heap
from sojourn.engine.kernel.core.tallies cimport Account, Level, StaffAccount


cdef class UptimeClock(KernelEvent):
    cdef double unlisted

    cdef int enter_calendar(self) except -1
    cdef int follow(self, bint serving) except -1
    cdef int catch_up(self) except -1


cdef class ServerState(KernelEvent):
    cdef readonly TeamState team
    cdef StationNode station
    cdef SystemState system
    cdef readonly Py_ssize_t number, holding
    cdef readonly bint on_duty, away, broken, serving, setting_up, owes_stop
    cdef readonly Job job
    cdef Account account
    cdef readonly Claim units
    cdef readonly double turn
    cdef long long start_number
    cdef readonly UptimeClock breakdowns
    cdef KernelEvent returning
    cdef RankEntry standing
    cdef Level state, charge
    cdef public Job previous
    cdef bint is_followed
    cdef double idle_since, rested, work_left, timed_at, time_away
    cdef readonly double pace
    cdef double rest_carried, spell_start
    cdef bint is_timed
    cdef long long ready_for
    cdef readonly KernelEvent readiness

    cdef int fire(self) except -1
    cdef long long early_order(self) noexcept
    @cython.locals(station=StationNode, now=double, speed=double)
    cdef inline double turn_left(self) noexcept
    cdef inline bint is_free(self) noexcept
    @cython.locals(is_in_step=bint, own=double, others=double)
    cdef bint ranks_below(self, ServerState other, bint by_remaining) noexcept
    @cython.locals(state=Level, charge=Level, was_idle=bint)
    cdef int refresh(self) except -1
    cdef int tell_of_state(self) except -1
    cpdef double idle_for(self) except -1
    cdef inline int end_rest(self) except -1


@cython.final
cdef class TeamState:
    cdef readonly str name
    cdef readonly StationNode place
    cdef readonly StaffAccount staffing
    cdef long long first_order
    cdef bint longest_idle_first
    cdef readonly list servers, ranks
    cdef readonly Heap idle
    cdef public bint unlimited
    cdef readonly Py_ssize_t surplus
    cdef public Work service
    cdef public RuleEvaluator gate
    cdef public object roster, make_breakdowns

    @cython.locals(server=ServerState)
    cdef open(self)
    cdef inline Work work_for(self, Job job)
    cdef hire_another(self)
    cpdef ServerState hire(self, bint on_duty)
