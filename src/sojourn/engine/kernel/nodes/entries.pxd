cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport Event
from sojourn.engine.kernel.nodes.sources cimport Source
from sojourn.engine.kernel.core.world cimport World

cpdef Job introduce(World world, Place place, Py_ssize_t class_index, Py_ssize_t step, bint can_leave)


cdef class Injection(Event):
    cdef World world
    cdef readonly Place place
    cdef readonly Py_ssize_t class_index
    cdef Py_ssize_t step
    cdef bint can_leave

    @cython.locals(source=Source)
    cdef int fire(self) except -1
