from sojourn.engine.kernel.stations.servers cimport Server, Wear
from sojourn.engine.kernel.stations.stations cimport Station
from sojourn.engine.kernel.core.streams cimport Stream


cdef class Breakdown(Wear):
    cdef readonly Station station
    cdef readonly Server server
    cdef Stream uptimes, repairs
    cdef bint only_while_serving
    cdef str work_done
    cdef double uptime_left

    cdef int renew(self) except -1
    cdef int follow(self, bint serving) except -1
    cdef int fire(self) except -1
