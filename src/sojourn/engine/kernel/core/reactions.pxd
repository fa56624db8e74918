cimport cython

from sojourn.engine.kernel.core.evaluators cimport Watcher
from sojourn.engine.kernel.core.primitives cimport Heap, KernelEvent
from sojourn.engine.kernel.core.scheduler cimport Scheduler, Task
from sojourn.engine.kernel.core.steps cimport Steps


cdef class Reaction(Task):
    cdef Scheduler scheduler
    cdef Heap heap
    cdef double stage

    cdef inline int call(self) except -1


cdef class Signal(Watcher):
    cdef readonly list reactions
    cdef public Signal relay

    @cython.locals(index=Py_ssize_t)
    cdef int notice(self) except -1


cdef class TimetableStep(KernelEvent):
    cdef Scheduler scheduler
    cdef readonly Steps steps
    cdef readonly Signal signal

    cdef int schedule(self) except -1
    cdef int fire(self) except -1
