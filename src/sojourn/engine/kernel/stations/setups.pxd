cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.stations.servers cimport ServerState


@cython.final
cdef class SetUpTime:
    cdef RandomStream stream
    cdef RuleEvaluator rule

    cdef int offer(self, Job job) except -1
    @cython.locals(length=double, system=SystemState)
    cdef bint begins(self, ServerState server, Job job) except -1


cdef int spoil_setup(ServerState server) except -1


cdef class SetUpEnd(KernelEvent):
    cdef readonly ServerState server

    @cython.locals(server=ServerState)
    cdef int fire(self) except -1
