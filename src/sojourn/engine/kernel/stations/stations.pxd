cimport cython

from sojourn.engine.kernel.core.jobs cimport Job, Work
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.core.streams cimport RandomStream


cdef class StartPolicy:
    cdef bint has_server_for(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef int note_start(self, ServerState server) except -1
    cdef int prepare(self, ServerState server, Job job, bint is_new) except -1


cdef class StationNode(Place):
    cdef readonly list teams, lanes
    cdef public double quantum, overhead
    cdef public RandomStream time_away
    cdef public Lane only_lane
    cdef public TeamState only_team
    cdef public StartPolicy policy
    cdef public Dispatcher dispatcher
    cdef public DeferredBalking deferred_balking
    cdef list between_turns
    cdef public object lane_for_batch
    cdef public bint is_careful, has_setups, has_timeouts, winds_up, displaces
    cdef public RuleEvaluator time_away_rule
    cdef public LaneSorter sorter
    cdef readonly double speed
    cdef public Reaction speed_follower
    cdef list timed

    cdef bint has_server_for(self, Job job) except -1
    cdef int arrive(self, Job job) except -1
    @cython.locals(lane=Lane)
    cdef int withdraw(self, Job job) except -1
    @cython.locals(server=ServerState)
    cdef int unblock(self, Job job) except -1
    cdef int evict(self, Job job) except -1
    cdef int orphan(self, Job job) except -1

    cdef inline Lane lane_for(self, Job job)
    cdef inline int take_out_of(self, Lane lane, Job job) except -1
    cdef inline double work_left(self, ServerState server) noexcept
    cdef inline int seat(self, Job job) except -1
    cdef inline int line_up(self, Job job) except -1
    cdef inline int call_dispatcher(self) except -1
    cdef inline int start(self, ServerState server, Job job) except -1
    @cython.locals(job=Job)
    cdef int interrupt(self, ServerState server, str work_done, str cause) except -1
    cdef inline int halt(self, ServerState server, str work_done) except -1
    cdef int discard_work(self, Job job, str work_done) except -1
    cdef int requeue(self, ServerState server, bint at_head) except -1
    cdef inline int free_units(self, ServerState server) except -1
    cdef inline int vacate(self, ServerState server) except -1
    @cython.locals(has_next=bint)
    cdef inline int redeploy(self, ServerState server) except -1
    cdef inline int end_turn(self, ServerState server) except -1
    cdef inline int finish(self, ServerState server) except -1
    cdef inline int hand_on(self, ServerState server, Job job) except -1

    cdef bint joins_at_once(self, Job job) except -1
    @cython.locals(work=Work)
    cdef int draw_work(self, ServerState server, Job job) except -1
    cdef int start_carefully(self, ServerState server, Job job) except -1
    @cython.locals(is_undrawn=bint, ends=object)
    cdef int begin_work(self, ServerState server, Job job) except -1
    cdef int set_speed(self, double speed) except -1
    @cython.locals(job=Job, following=Job)
    cdef int hand_on_each(self, ServerState server) except -1
    cdef int begin_mates(self, Job job) except -1
    @cython.locals(lane=Lane)
    cdef int sort_into_lane(self, Job job, bint at_head) except -1
