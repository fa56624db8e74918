cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.starts.matchers cimport Matcher
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState


cdef class Batcher(Matcher):
    cdef readonly Py_ssize_t least, most
    cdef dict mates
    cdef public bint counts_lanes, takes_longest

    cdef int greet(self, Job job) except -1
    @cython.locals(mate=Job, work=double)
    cdef int prepare(self, ServerState server, Job job, bint is_new) except -1
    cdef double work_of_mate(self, ServerState server, Job mate, bint is_resampled) except -1
    cdef inline list peers_of(self, Lane lane)
    @cython.locals(peer=Lane, count=Py_ssize_t)
    cdef bint may_be_enough(self, Lane lane) except -1
    @cython.locals(mate=Job)
    cdef bint is_enough(self, Job leader, list mates) except -1
    cdef bint could_start(self, Job job) except -1
    @cython.locals(team=TeamState)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(lane=Lane, server=ServerState)
    cdef int launch(self) except -1
    @cython.locals(mate=Job, last=Job)
    cdef int link(self, Job leader, list mates) except -1
    @cython.locals(job=Job, each=Job)
    cdef list gather(self, Job leader, TeamState team)
    @cython.locals(lane=Lane, best=Job, better=bint)
    cdef Job next_for(self, TeamState team, list lanes)


cdef class RuledBatcher(Batcher):
    cdef bint has_server_for(self, Job job) except -1
    cdef bint find(self) except -1
    cdef ServerState server_alone(self, Job job)
    @cython.locals(server=ServerState, was_rehearsing=bint)
    cdef ServerState server_for(self, Job job)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(job=Job, lane=Lane, server=ServerState)
    cdef int launch(self) except -1
    @cython.locals(server=ServerState)
    cdef dict batches_for(self, Job leader)
    @cython.locals(job=Job, claim=Claim)
    cdef list gather_at(self, Job leader, ServerState server)


cdef Claim own_claim(Job job)
cdef int hide_units(Claim claim, list taken) except -1
@cython.locals(option=Claim)
cdef int show_units(list taken) except -1
