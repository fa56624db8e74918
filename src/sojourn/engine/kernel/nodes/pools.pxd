cimport cython

from sojourn.engine.kernel.core.scheduler cimport Scheduler
from sojourn.engine.kernel.core.tallies cimport StaffAccount

cdef class Share


@cython.final
cdef class Pool:
    cdef readonly str name
    cdef readonly StaffAccount staffing
    cdef Scheduler scheduler
    cdef public Dispatcher dispatcher
    cdef public object steps
    cdef public Signal signal
    cdef readonly double free

    cdef inline int change(self, double scheduled, double held) except -1
    @cython.locals(held=Share, index=Py_ssize_t)
    cdef double release(self, list holdings, double units) except -1


@cython.final
cdef class Share:
    cdef readonly Pool pool
    cdef readonly double units
    cdef readonly str station


@cython.final
cdef class Claim:
    cdef readonly list shares
    cdef Pool pool
    cdef double units
    cdef Claim rest, otherwise

    cdef Claim take(self, Claim rest)
    cdef inline Claim take_for(self, Job job)
    cdef Claim option_held_by(self, Job job)
    cdef bint is_available(self) noexcept
    cdef double times_available(self) noexcept
    cdef int hold(self, double times) except -1
    cdef void suppose_freed(self, double times) noexcept
    @cython.locals(share=Share, needed=Share)
    cdef bint would_ease(self, Claim needs) except -1
    @cython.locals(share=Share, held=Share, found=bint)
    cdef bint is_held_in(self, list holdings) except -1
