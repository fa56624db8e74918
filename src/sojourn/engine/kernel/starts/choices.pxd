cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.pools cimport Pool
from sojourn.engine.kernel.starts.matchers cimport Matcher
from sojourn.engine.kernel.starts.picking cimport ServerRules
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState


@cython.final
cdef class FrontRunner:
    cdef Job job
    cdef double skill, rank

    @cython.locals(is_better=bint, is_tie=bint)
    cdef void consider(self, Job job, double skill, double rank) noexcept


@cython.final
cdef class StartRules(ServerRules):
    cdef RuleEvaluator ranking
    cdef public bint gates_read_job, compares_lengths, rehearses
    cdef bint is_rehearsing
    cdef public SlotBook slots
    cdef public Precedence precedence
    cdef FrontRunner best
    cdef dict passed

    @cython.locals(must_ask=bint)
    cdef int greet(self, Job job) except -1
    cdef int try_lane(self, Job job, bint has_arrived) except -1
    cdef int consider_newcomer(self, Job job, bint has_arrived) except -1
    cdef bint has_server_for(self, Job job) except -1
    cdef ServerState server_for(self, Job job)
    cdef inline int close_pools(self, Job job) except -1
    cdef inline int reopen_pools(self) except -1
    @cython.locals(lacks=bint)
    cdef bint lacks_only(self, Job job, Pool pool) except -1
    cdef bint can_start(self, Job job) except -1
    cdef int start_on(self, ServerState server, Job job) except -1
    cdef int withdraw(self, Job job) except -1
    cdef bint find(self) except -1
    cdef bint rehearse(self) except -1
    @cython.locals(
        best=FrontRunner, job=Job, lane=Lane, hopeful=double, may_start=bint, index=Py_ssize_t
    )
    cdef bint search(self) except -1
    cdef inline bint may_preempt(self, Lane lane) noexcept
    cdef bint tells_apart(self, Lane lane) except -1
    cdef int look_in(self, Lane lane) except -1
    cdef bint is_first(self, Job head, ServerState server) except -1
    @cython.locals(team=TeamState)
    cdef double least_skill(self, Lane lane) except? -1
    @cython.locals(job=Job, is_in_order=bint, asks_each=bint, is_short=bint)
    cdef int scan(self, Lane lane, ServerState server) except -1
    @cython.locals(job=Job, server=ServerState, jobs=list, least=double, skill=double)
    cdef int draw_from(self, Lane lane) except -1
    cdef double rank_of(self, Job job, ServerState server) except? -1
    @cython.locals(lane=Lane, job=Job, needs_all=bint)
    cdef list in_order(self, list lanes, ServerState server, Py_ssize_t most)


cdef class RuledMatcher(Matcher):
    cdef bint has_server_for(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef bint find(self) except -1
    cdef int launch(self) except -1
