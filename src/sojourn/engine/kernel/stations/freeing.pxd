cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class FreeingStation(StationNode):
    cdef Py_ssize_t placeless, refill
    cdef double last_departure

    cdef int block(self, Job job, Destination target) except -1
    cdef int unblock(self, Job job) except -1
    cdef int lift_block(self, Job job) except -1
    cdef int wake_unblocker(self) except -1
    cdef Py_ssize_t refill_now(self) noexcept
    @cython.locals(present=Py_ssize_t)
    cdef bint makes_room(self, Job job, Py_ssize_t ahead) except -1
    cdef bint has_room(self, Job job) except -1
    cdef bint blocks(self, Job job) except -1
