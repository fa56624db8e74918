from .servers cimport Server, Wear
from .stations cimport Station
from .streams cimport Stream


cdef class Breakdown(Wear):
    cdef readonly Station station
    cdef readonly Server server
    cdef Stream uptimes, repairs
    cdef bint only_while_serving
    cdef str work_done
    cdef double uptime_left

    cdef renew(self)
    cdef follow(self, bint serving)
    cdef int fire(self) except -1
