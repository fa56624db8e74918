cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job, Router
from sojourn.engine.kernel.core.streams cimport RandomStream


cdef class ByChance(Router):
    cdef list routers
    cdef RandomStream picker

    @cython.locals(router=Router)
    cdef Destination choose(self, Job job)


cdef class ToTargetByChance(Router):
    cdef list targets
    cdef RandomStream picker

    cdef Destination choose(self, Job job)


cdef class AlongRoute(Router):
    cdef list steps, routers
    cdef RandomStream picker

    @cython.locals(router=Router)
    cdef Destination choose(self, Job job)


cdef class AtRandom(Router):
    cdef list targets
    cdef RandomStream uniforms

    cdef Destination choose(self, Job job)


cdef class RoundRobin(Router):
    cdef list targets
    cdef Py_ssize_t turn

    cdef Destination choose(self, Job job)


cdef class ShortestQueue(Router):
    cdef list targets
    cdef RandomStream uniforms
    cdef Py_ssize_t sample
    cdef bint has_admissions

    @cython.locals(
        best=Destination, target=Destination,
        fewest=Py_ssize_t, ties=Py_ssize_t, jobs=Py_ssize_t, index=Py_ssize_t,
    )
    cdef Destination choose(self, Job job)
    @cython.locals(target=Destination)
    cdef Destination freed_sooner(self, Job job, Destination best)
    @cython.locals(target=Destination)
    cdef bint may_keep(self, Job job) except -1


cdef class FirstWithRoom(Router):
    cdef list targets

    @cython.locals(target=Destination, last=Destination)
    cdef Destination choose(self, Job job)
    @cython.locals(last=Destination)
    cdef bint may_keep(self, Job job) except -1


cdef bint is_at_one_of(Job job, list targets) except -1


cdef class ByFunction(Router):
    cdef object function

    @cython.locals(router=Router)
    cdef Destination choose(self, Job job)
