cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.stations cimport StationNode, StartPolicy


cdef class Matcher(StartPolicy):
    cdef readonly StationNode station
    cdef bint at_random
    cdef public double preempts_below
    cdef RandomStream uniforms
    cdef Job job
    cdef public StartRules rules
    cdef readonly dict paces

    cdef bint has_server_for(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef int queue(self, Job job) except -1
    cdef int prepare(self, ServerState server, Job job, bint is_new) except -1
    @cython.locals(paces=list)
    cdef double pace_of(self, TeamState team, Job job) except -1
    cdef bint could_start(self, Job job) except -1
    cdef bint accepts(self, Job job) except -1
    cdef ServerState server_for(self, Job job)
    cdef ServerState server_alone(self, Job job)
    @cython.locals(lane=Lane, better=bint, found=bint, worst=double, index=Py_ssize_t)
    cdef bint find(self) except -1
    @cython.locals(template=Lane, team=TeamState, server=ServerState, worst=double)
    cdef double worst_hopeful(self) except? -1
    cdef int launch(self) except -1
    @cython.locals(server=ServerState)
    cdef int start(self, Job job) except -1
    @cython.locals(
        team=TeamState, best=ServerState, server=ServerState, picked=ServerState,
        idle=Py_ssize_t, position=Py_ssize_t,
    )
    cdef ServerState pick_server(self, list teams)
