cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.starts.matchers cimport Matcher
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class ServerRules:
    cdef Matcher matcher
    cdef readonly StationNode station
    cdef RuleEvaluator pick_by
    cdef public bint is_gated, tells_servers_apart, ranking_reads_server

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
    cdef ServerState server_to_start(self, Job job)
    @cython.locals(server=ServerState, gate=object)
    cdef ServerState pick(self, list servers, Job job)


@cython.locals(server=ServerState, best=list, least=double)
cdef list of_least_rank(list servers, Lane lane)
@cython.locals(team=TeamState, teams=list, least=double)
cdef list best_idle_teams(Lane lane)
