cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent, LinkedList
from sojourn.engine.kernel.core.scheduler cimport Task
from sojourn.engine.kernel.nodes.places cimport Place


@cython.final
cdef class BlockedEntry(KernelEvent):
    cdef Job job

    cdef bint is_over(self) except -1
    cdef int release(self) except -1


cdef class Unblocker(Task):
    cdef Place place
    cdef readonly LinkedList blocked

    @cython.locals(hold=BlockedEntry)
    cdef int run(self) except -1
    @cython.locals(hold=BlockedEntry)
    cdef BlockedEntry first_over(self)
