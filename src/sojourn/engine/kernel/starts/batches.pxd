cimport cython

from sojourn.engine.kernel.starts.dispatch cimport Matcher
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState


cdef class Batcher(Matcher):
    cdef readonly Py_ssize_t least, most
    cdef dict mates

    cdef int greet(self, Job job) except -1
    cdef bint could_start(self, Job job) except -1
    cdef ServerState server_for(self, Job job)
    @cython.final
    @cython.locals(job=Job, claim=Claim)
    cdef list gather_by_rules(self, Job leader, ServerState server)
    @cython.locals(lane=Lane, team=TeamState, server=ServerState)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(lane=Lane, mate=Job, last=Job, server=ServerState)
    cdef int launch(self) except -1
    @cython.final
    @cython.locals(lane=Lane, job=Job, claim=Claim, following=Job)
    cdef list gather(self, Job leader, TeamState team)
    @cython.final
    @cython.locals(lane=Lane, best=Job, better=bint)
    cdef Job next_for(self, TeamState team)


cdef Claim own_claim(Job job)
