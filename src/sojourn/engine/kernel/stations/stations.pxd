cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport Event
from sojourn.engine.kernel.stations.servers cimport Server, Team
from sojourn.engine.kernel.core.streams cimport Stream


cdef class Usher:
    cdef bint has_server_for(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef int note_start(self, Server server) except -1


cdef class Station(Place):
    cdef readonly list teams, lanes
    cdef public double quantum, overhead
    cdef public Stream time_away
    cdef public Lane only_lane
    cdef public Team only_team
    cdef public Usher usher
    cdef public Dispatcher dispatcher
    cdef public Newcomers newcomers
    cdef list between_turns
    cdef public object lane_for_batch

    cdef bint has_server_for(self, Job job) except -1
    cdef int arrive(self, Job job) except -1
    @cython.locals(lane=Lane)
    cdef int withdraw(self, Job job) except -1
    @cython.locals(server=Server)
    cdef int unblock(self, Job job) except -1

    @cython.locals(lane=Lane)
    cpdef Lane lane_for(self, Job job)
    @cython.final
    cdef inline int line_up(self, Job job) except -1
    @cython.final
    cdef inline int call_dispatcher(self) except -1
    @cython.final
    cdef inline int start(self, Server server, Job job) except -1
    @cython.final
    cdef int interrupt(self, Server server, str work_done, str cause) except -1
    @cython.final
    cdef int discard_work(self, Job job, str work_done) except -1
    @cython.final
    cdef int requeue(self, Server server, bint at_head) except -1
    @cython.final
    cdef inline int free_units(self, Server server) except -1
    @cython.final
    cdef inline int vacate(self, Server server) except -1
    @cython.final
    @cython.locals(has_next=bint)
    cdef inline int redeploy(self, Server server) except -1
    @cython.final
    cdef inline int end_turn(self, Server server) except -1
    @cython.final
    cdef inline int finish(self, Server server) except -1
    @cython.final
    cdef inline int hand_on(self, Server server, Job job) except -1

    # Not final, which keeps these rarer paths from being inlined into the hot ones.
    cdef bint joins_at_once(self, Job job) except -1
    cdef int draw_work(self, Server server, Job job) except -1
    cdef int hand_on_all_but_last(self, Server server) except -1
    cdef int begin_mates(self, Job job) except -1
    @cython.locals(lane=Lane)
    cdef int sort_into_lane(self, Job job, bint at_head) except -1
    cdef int send_away(self, Server server, double length) except -1


cdef class Return(Event):
    cdef readonly Station station
    cdef readonly Server server

    cdef int fire(self) except -1
