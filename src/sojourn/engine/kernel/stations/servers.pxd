cimport cython

from sojourn.engine.kernel.core.jobs cimport Job, Work
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.core.primitives cimport Event, Heap
from sojourn.engine.kernel.core.tallies cimport Account, Level, Staffing


cdef class Wear(Event):
    cdef int follow(self, bint serving) except -1


cdef class Server(Event):
    cdef readonly Team team
    cdef readonly Py_ssize_t number, holding
    cdef readonly bint on_duty, away, broken, serving
    cdef readonly Job job
    cdef Account account
    cdef readonly Claim units
    cdef readonly double turn
    cdef long long start_number
    cdef readonly Wear wear
    cdef Event returning
    cdef Standing standing
    cdef Level state, charge

    cdef int fire(self) except -1
    @cython.final
    cdef inline bint is_free(self) noexcept
    @cython.final
    cdef bint ranks_below(self, Server other, bint by_remaining) noexcept
    @cython.final
    @cython.locals(state=Level, charge=Level, was_idle=bint)
    cdef int refresh(self) except -1


@cython.final
cdef class Team:
    cdef readonly str name
    cdef readonly Station place
    cdef readonly Staffing staffing
    cdef long long first_order
    cdef bint longest_idle_first
    cdef readonly list servers, ranks
    cdef readonly Heap idle
    cdef public bint unlimited
    cdef readonly Py_ssize_t surplus
    cdef public Work service
    cdef public object roster, make_wear

    cpdef hire(self, bint on_duty)
