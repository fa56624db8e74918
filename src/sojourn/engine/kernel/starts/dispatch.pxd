cimport cython

from sojourn.engine.kernel.core.scheduler cimport Scheduler, Task
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.stations cimport StationNode, StartPolicy
from sojourn.engine.kernel.core.streams cimport RandomStream


cdef class Matcher(StartPolicy):
    cdef readonly StationNode station
    cdef bint at_random, may_preempt
    cdef RandomStream uniforms
    cdef Job job
    cdef public StartRules rules

    @cython.final
    cdef inline bint has_idle_server_for(self, Job job) except -1
    @cython.final
    cdef inline bint is_gated(self) noexcept
    @cython.final
    @cython.locals(template=Lane, team=TeamState, server=ServerState, worst=double)
    cdef double worst_hopeful(self) except? -1
    cdef ServerState server_for(self, Job job)
    cdef bint has_server_for(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef int queue(self, Job job) except -1
    cdef bint accepts(self, Job job) except -1
    @cython.final
    @cython.locals(lane=Lane, better=bint, found=bint, worst=double, index=Py_ssize_t)
    cdef bint find(self) except -1
    cdef bint could_start(self, Job job) except -1
    cdef int launch(self) except -1
    @cython.final
    @cython.locals(is_obvious=bint)
    cdef int start(self, Job job) except -1
    @cython.locals(server=ServerState)
    cdef int start_on_picked(self, Job job) except -1
    @cython.final
    @cython.locals(
        team=TeamState, best=ServerState, server=ServerState, picked=ServerState,
        idle=Py_ssize_t, position=Py_ssize_t,
    )
    cdef ServerState pick_server(self, list teams)


cdef class Dispatcher(Task):
    cdef Scheduler scheduler
    cdef list matchers, turn_takers
    cdef readonly list repaired
    cdef readonly bint waits

    @cython.final
    cdef inline int call(self) except -1
    @cython.locals(first=ServerState, server=ServerState, station=StationNode)
    cdef bint resumes_before(self, Job rival) except -1
    @cython.locals(matcher=Matcher, best=Matcher, station=StationNode, index=Py_ssize_t)
    cdef int run(self) except -1


cdef bint goes_first(Job job, Job rival) noexcept
