from sojourn.engine.kernel.stations.servers cimport ServerState, UptimeClock
from sojourn.engine.kernel.stations.stations cimport StationNode
from sojourn.engine.kernel.core.streams cimport RandomStream


cdef class BreakdownCycle(UptimeClock):
    cdef readonly StationNode station
    cdef readonly ServerState server
    cdef RandomStream uptimes, repairs
    cdef bint only_while_serving
    cdef str work_done
    cdef double uptime_left

    cdef int renew(self) except -1
    cdef int follow(self, bint serving) except -1
    cdef int fire(self) except -1
