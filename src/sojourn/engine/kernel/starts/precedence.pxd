cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.pools cimport Claim, Pool
from sojourn.engine.kernel.stations.lanes cimport Lane


cdef class Standing:
    cdef readonly double priority, since
    cdef readonly long long ticket

    cpdef Standing take_from(self, Job job)
    cpdef bint is_before(self, Standing other) noexcept


@cython.final
cdef class Barrier(Standing):
    cdef readonly Pool pool
    cdef readonly object holder

    cdef void raise_for(self, holder, Standing standing) noexcept


@cython.final
cdef class Precedence:
    cdef readonly list barriers, rules
    cdef Dispatcher dispatcher
    cdef Standing asker
    cdef public bint may_preempt
    cdef bint is_surveying, is_current

    @cython.locals(barrier=Barrier)
    cpdef int survey(self, bint of_empty_pools) except -1
    @cython.locals(
        rules=StartRules, lane=Lane, line=RequestLine, request=UnitRequest, is_ahead=bint
    )
    cdef int look_for(self, Barrier barrier) except -1
    @cython.locals(job=Job, is_ahead=bint)
    cdef int look_in(self, Lane lane, StartRules rules, Barrier barrier) except -1
    @cython.locals(barrier=Barrier, is_level=bint)
    cdef bint divides(self, Lane lane) except -1
    @cython.locals(barrier=Barrier)
    cdef int close_to(self, Standing standing) except -1
    cdef int close_to_job(self, Job job, bint is_new) except -1
    @cython.locals(barrier=Barrier)
    cdef int reopen(self) except -1


cdef bint lacks_only(Claim claim, Pool pool) noexcept
