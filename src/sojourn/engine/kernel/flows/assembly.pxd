cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.primitives cimport LinkedList
from sojourn.engine.kernel.nodes.forks cimport JoinNode


@cython.final
cdef class PartBin:
    cdef readonly Py_ssize_t class_index, takes, occupied
    cdef readonly double capacity
    cdef readonly LinkedList line

    cpdef bint has_room(self) noexcept


cdef class AssemblyNode(JoinNode):
    cdef readonly list bins, bin_of
    cdef Py_ssize_t lacking
    cdef readonly dict kits
    cdef public object supply_lines

    @cython.locals(own=PartBin)
    cdef bint has_room(self, Job job) except -1
    cdef bint blocks(self, Job job) except -1
    @cython.locals(own=PartBin)
    cdef bint receive(self, Job job, Destination origin) except -1
    @cython.locals(own=PartBin, part=Job, carrier=Job, kit=list)
    cdef int assemble(self) except -1
    @cython.locals(own=PartBin, part=Job)
    cdef int note_leaving(self, Job job) except -1
    cdef int merge(self, Job part) except -1


cdef bint is_older(Job job, Job rival) noexcept
