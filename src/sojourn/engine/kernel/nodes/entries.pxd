cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.nodes.sources cimport SourceNode
from sojourn.engine.kernel.core.system cimport SystemState

cdef Job introduce(
    SystemState system, Place place, Py_ssize_t class_index, Py_ssize_t step, bint can_leave,
    attributes,
)
cdef bint is_on_its_way(Job job, Place place, Py_ssize_t occupied) except -1


cdef class InitialJobs:
    cdef Place place
    cdef Py_ssize_t count, class_index, step
    cdef bint can_leave

    cdef place_all(self, SystemState system)


cdef class Injection(KernelEvent):
    cdef SystemState system
    cdef readonly Place place
    cdef readonly Py_ssize_t class_index
    cdef Py_ssize_t step
    cdef dict attributes
    cdef bint can_leave

    @cython.locals(source=SourceNode)
    cdef int fire(self) except -1
