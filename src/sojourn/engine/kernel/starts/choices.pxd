cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.starts.dispatch cimport Matcher
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.final
cdef class StartRules:
    cdef Matcher matcher
    cdef StationNode station
    cdef RuleEvaluator ranking, pick_by
    cdef public bint is_gated, gates_read_job, tells_servers_apart, ranking_reads_server
    cdef double rank

    @cython.locals(own=RuleEvaluator, servers=RuleEvaluator, holds=bint)
    cpdef bint allows(self, Job job, ServerState server) except -1
    @cython.locals(account=Account)
    cdef void suppose_waiting(self, Job job, Py_ssize_t count) noexcept
    @cython.locals(team=TeamState, server=ServerState, position=Py_ssize_t, takes_all=bint)
    cdef list eligible(self, Job job)
    @cython.locals(team=TeamState, server=ServerState, position=Py_ssize_t, count=Py_ssize_t)
    cdef ServerState idle_server_for(self, Job job)
    @cython.locals(
        server=ServerState, best=ServerState, picked=ServerState,
        least=double, rank=double, is_tie=bint, is_lower=bint,
    )
    cdef ServerState preferred(self, list servers, Job job)
    @cython.locals(server=ServerState, gate=object)
    cdef ServerState pick(self, list servers, Job job)
    @cython.locals(best=Job, job=Job, lane=Lane, least=double, index=Py_ssize_t)
    cdef bint find(self, double worst) except -1
    @cython.locals(
        head=Job, job=Job, best=Job, first=Job, server=ServerState,
        least=double, rank=double, is_in_order=bint, asks_each=bint,
    )
    cdef Job first_in(self, Lane lane, list passed)
    @cython.locals(job=Job, jobs=list)
    cdef Job any_in(self, Lane lane, list passed)
    cdef double rank_of(self, Job job, ServerState server) except? -1
    @cython.locals(lane=Lane, job=Job, needs_all=bint)
    cdef list in_order(self, ServerState server, Py_ssize_t most)


cdef bint precedes(Job job, double rank, Job rival, double rivals_rank) noexcept
