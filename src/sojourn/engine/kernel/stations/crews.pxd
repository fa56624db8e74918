from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.starts.dispatch cimport UnitRequest
from sojourn.engine.kernel.stations.breakdowns cimport BreakdownCycle


cdef class CrewRequest(UnitRequest):
    cdef BreakdownCycle cycle

    cdef int grant(self, Claim units) except -1
