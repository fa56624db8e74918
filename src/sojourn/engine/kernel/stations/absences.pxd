cimport cython

from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.stations.servers cimport ServerState
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.locals(system=SystemState)
cdef int send_away(ServerState server, double length) except -1


cdef class Return(KernelEvent):
    cdef readonly StationNode station
    cdef readonly ServerState server

    cdef int fire(self) except -1
