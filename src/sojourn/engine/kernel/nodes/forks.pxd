cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, PartGroup, Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.system cimport SystemState

cdef class ForkedParts

cdef descend(SystemState system, str name)
cdef str next_part_label(Job whole)
cdef double attribute_number(Job job, str name, Py_ssize_t slot) except? -1


cdef class JoinNode(Place):
    cdef take_in(self, Job job)
    cdef offer(self, Job job)
    cdef let_in(self, Job job)
    @cython.locals(parts=ForkedParts)
    cdef bint receive(self, Job job, Destination origin) except -1


@cython.final
cdef class Gathering:
    cdef SystemState system
    cdef JoinNode join
    cdef Py_ssize_t needs
    cdef bint is_loose


cdef class ForkNode(Destination):
    cdef SystemState system
    cdef readonly list branches, blocking
    cdef Gathering gathering
    cdef dict holds

    @cython.locals(branch=Destination)
    cdef bint blocks(self, Job job) except -1
    @cython.locals(branch=Place)
    cdef int enlist(self, Job job) except -1
    @cython.locals(branch=Place)
    cdef int delist(self, Job job) except -1
    @cython.locals(family=ForkedParts)
    cdef bint receive(self, Job job, Destination origin) except -1


cdef class ForkedParts(PartGroup):
    cdef SystemState system
    cdef JoinNode join
    cdef Py_ssize_t needed, outstanding
    cdef bint is_loose, is_decided, has_set_out
    cdef dict at_fork

    @cython.locals(part=Job)
    cdef list make_parts(self, Job whole)
    cdef inline int send(self, Job part, Destination target, Destination origin) except -1
    cdef int detach(self, Job part, Job whole) except -1
    cdef int dissolve(self, Job whole) except -1
    cdef int set_out(self, Job whole) except -1
    cdef note_values(self, Job whole)
    @cython.locals(whole=Job, slot=Py_ssize_t)
    cdef int take_changes(self, Job part) except -1
    cdef part_came(self, Job part)
    cdef part_ended(self, Job part, bint lost)
    cdef bint ends_without(self, Job part, bint lost) except -1
    cdef bint is_open(self) noexcept
    @cython.locals(whole=Job)
    cdef bint ends_with(self, bint came, double total_wait) except -1
    @cython.locals(parts=ForkedParts, whole=Job, lost=bint, is_last=bint)
    cdef conclude(self)
    cdef send_on(self, Job whole)


cdef int take_over_units(Job heir, Job part) except -1
