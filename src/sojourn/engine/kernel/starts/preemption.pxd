cimport cython

from sojourn.engine.kernel.starts.matchers cimport Matcher
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent, Heap
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState


@cython.final
cdef class RankEntry(KernelEvent):
    cdef ServerState server
    cdef Rank rank


@cython.final
cdef class Rank:
    cdef double priority
    cdef Heap standings

    @cython.locals(standing=RankEntry)
    cdef ServerState lowest(self, double now)


@cython.locals(rank=Rank, place=Py_ssize_t)
cdef Rank rank_in(TeamState team, double priority)


cdef class Preemptor(Matcher):
    cdef str preempt
    cdef bint srpt, seeks_server
    cdef public bint scans
    cdef list victims

    cdef bint has_server_for(self, Job job) except -1
    cdef bint has_idle_server_for(self, Job job) except -1
    cdef list victims_for(self, Job job)
    cdef inline int enter_in_rank(self, ServerState server) except -1
    cdef bint is_shorter(self, Job job, ServerState server) noexcept
    cdef int queue(self, Job job) except -1
    cdef int note_start(self, ServerState server) except -1
    cdef bint accepts(self, Job job) except -1
    @cython.locals(victims=list)
    cdef inline bint finds_victims(self, Job job) except -1
    cdef int launch(self) except -1
    @cython.locals(server=ServerState)
    cdef int interrupt_victims(self) except -1
    @cython.locals(
        team=TeamState, server=ServerState, has_server=bint, had_server=bint, enough=bint
    )
    cdef list choose_victims(self, Job job)
    @cython.locals(team=TeamState, rank=Rank, worst=ServerState, server=ServerState)
    cdef ServerState lowest(self, Job job, list teams)
    @cython.locals(team=TeamState, server=ServerState, holder=ServerState)
    cdef ServerState next_victim(self, Job job, bint has_server, list chosen)
    cdef inline bint displaces(self, Job job, ServerState server, ServerState other) except -1
    cdef inline bint outranks(self, Job job, ServerState server) noexcept


cdef class RuledPreemptor(Preemptor):
    cdef bint has_server_for(self, Job job) except -1
    cdef bint has_idle_server_for(self, Job job) except -1
    cdef list victims_for(self, Job job)
    cdef int greet(self, Job job) except -1
    cdef bint find(self) except -1
    @cython.locals(server=ServerState, victims=list)
    cdef ServerState server_for(self, Job job)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(job=Job, rules=StartRules, server=ServerState, servers=list)
    cdef int launch(self) except -1
    @cython.locals(server=ServerState, servers=list)
    cdef list allowed_servers(self)


@cython.locals(index=Py_ssize_t, units=Claim)
cdef int spare_needless(list victims, Claim needs, bint had_server) except -1
cdef bint has_units_for(Job job, ServerState server, list chosen) except -1
