cimport cython

from sojourn.engine.kernel.nodes.pools cimport Pool, Share
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.stations cimport StationNode
from sojourn.engine.kernel.core.steps cimport Steps
from sojourn.engine.kernel.core.system cimport SystemState


cdef class ShiftChange(KernelEvent):
    cdef readonly str name
    cdef SystemState system
    cdef readonly Steps steps
    cdef Stayers stayers

    cdef schedule(self)
    cdef int fire(self) except -1
    cdef int change_from(self, double before) except -1
    cdef apply(self, double change)


cdef class TeamShifts(ShiftChange):
    cdef StationNode station
    cdef readonly TeamState team
    cdef readonly str shift_end

    @cython.locals(server=ServerState)
    cdef apply(self, double change)
    @cython.locals(
        server=ServerState, worst=ServerState, ending=Py_ssize_t, interrupts=bint, jobless=bint
    )
    cpdef trim(self)
    cdef dismiss(self, ServerState server)


cpdef Py_ssize_t number_of(ServerState server)
cdef bint is_ending(ServerState server, double now) noexcept
cdef bint leaves_before(ServerState server, ServerState other) noexcept
cdef take_job_off(StationNode station, ServerState server, str shift_end)


cdef class PoolShifts(ShiftChange):
    cdef Pool pool
    cdef readonly dict users

    @cython.locals(station=StationNode, team=TeamState, server=ServerState, worst=ServerState)
    cdef apply(self, double change)
    @cython.locals(share=Share)
    cdef double units_of(self, ServerState server) except -1
