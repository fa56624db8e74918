cimport cython

from sojourn.engine.kernel.stations.servers cimport ServerState
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.locals(station=StationNode, now=double, speed=double)
cdef int time_at_speed(ServerState server, double work) except -1

@cython.locals(station=StationNode)
cdef int follow_speed_with(ServerState server) except -1

@cython.locals(timed=list, server=ServerState, working=Py_ssize_t, index=Py_ssize_t)
cdef int change_speed(StationNode station, double speed) except -1
