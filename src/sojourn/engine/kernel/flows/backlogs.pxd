cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.primitives cimport Heap, KernelEvent
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.nodes.entries cimport InitialJobs
from sojourn.engine.kernel.nodes.places cimport Place


cdef class BacklogDoor(Destination):
    cdef Place place
    cdef double wait

    cdef int arrive(self, Job job) except -1
    cdef int admit(self, Job job) except -1
    @cython.locals(place=Place, wait=double)
    cpdef backdate(self, Job job)


cdef class Backlog(KernelEvent):
    cdef readonly BacklogDoor door
    cdef readonly Place place
    cdef readonly Heap jobs

    cdef int add(self, Job job, double wait) except -1
    @cython.locals(job=Job)
    cdef int fire(self) except -1


cdef class WaitingJobs(InitialJobs):
    cdef Backlog backlog
    cdef RandomStream waits

    @cython.locals(job=Job, wait=double)
    cdef place_all(self, SystemState system)
