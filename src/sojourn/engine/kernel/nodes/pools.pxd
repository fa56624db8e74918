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
    cdef double withheld
    cdef public double least_news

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
    cdef public Pool choice

    @cython.locals(option=Claim)
    cpdef list options(self)
    cdef inline bint is_available(self) noexcept
    cdef inline bint fits(self) noexcept
    cdef bint rest_fits(self) noexcept
    @cython.locals(option=Claim)
    cdef bint later_option_fits(self) noexcept
    @cython.locals(option=Claim)
    cdef Claim first_open(self, Claim rest)
    @cython.locals(is_enough=bint)
    cdef bint fits_beside(self, Claim rest) noexcept
    cdef Claim take(self, Claim rest)
    cpdef Claim suppose_taken(self, Claim rest)
    cpdef int suppose_returned(self) except -1
    @cython.locals(acquires=bint)
    cdef inline Claim take_for(self, Job job)
    cdef Claim announce(self, Job job)
    @cython.locals(holder=Job, option=Claim, held=Share)
    cdef Claim option_held_by(self, Job job)
    @cython.locals(option=Claim, share=Share, times=double, total=double)
    cdef double times_available(self) except -1
    cdef int hold(self, double times) except -1
    cdef void suppose_freed(self, double times) noexcept
    @cython.locals(option=Claim, share=Share)
    cpdef bint draws_on(self, Pool pool) except -1
    @cython.locals(option=Claim, share=Share, needed=Share)
    cdef bint would_ease(self, Claim needs) except -1
    @cython.locals(option=Claim, share=Share, held=Share, found=bint, missing=Py_ssize_t)
    cdef bint is_held_in(self, list holdings) except -1
