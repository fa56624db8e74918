cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Family, Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.world cimport World

cdef class Parts

cdef descend(World world, str name)
cdef str next_part_label(Job whole)


cdef class Join(Place):
    cdef take_in(self, Job job)
    @cython.locals(parts=Parts)
    cdef bint receive(self, Job job, Destination origin) except -1


cdef class Fork(Destination):
    cdef World world
    cdef readonly list branches, blocking
    cdef Join join
    cdef dict holds
    cdef Py_ssize_t needed

    @cython.locals(branch=Destination)
    cdef bint blocks(self, Job job) except -1
    @cython.locals(branch=Place)
    cdef int enlist(self, Job job) except -1
    @cython.locals(branch=Place)
    cdef int delist(self, Job job) except -1
    cdef bint receive(self, Job job, Destination origin) except -1


cdef class Parts(Family):
    cdef World world
    cdef Join join
    cdef Py_ssize_t needed, outstanding

    cdef part_came(self, Job part)
    cdef part_ended(self, Job part, bint lost)
    @cython.locals(parts=Parts, lost=bint, is_open=bint)
    cdef count(self, bint came)
    cdef conclude(self, Job whole)
