cimport cython

from sojourn.engine.kernel.stations.dispatch cimport Matcher
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport Event, Heap
from sojourn.engine.kernel.stations.servers cimport Server, Team


@cython.final
cdef class Standing(Event):
    cdef Server server
    cdef Rank rank


@cython.final
cdef class Rank:
    cdef double priority
    cdef Heap standings

    @cython.locals(standing=Standing)
    cdef Server lowest(self, double now)


@cython.locals(rank=Rank, place=Py_ssize_t)
cdef Rank rank_in(Team team, double priority)


cdef class Preemptor(Matcher):
    cdef str preempt
    cdef bint srpt
    cdef list victims

    cdef bint has_server_for(self, Job job) except -1
    cdef int queue(self, Job job) except -1
    cdef int note_start(self, Server server) except -1
    @cython.locals(victims=list)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(server=Server)
    cdef int launch(self) except -1
    @cython.final
    @cython.locals(team=Team, server=Server, has_server=bint, enough=bint)
    cdef list victims_for(self, Job job)
    @cython.final
    @cython.locals(team=Team, rank=Rank, worst=Server)
    cdef Server lowest(self, Job job, list teams)
    @cython.final
    @cython.locals(team=Team, server=Server, holder=Server)
    cdef Server next_victim(self, Job job, bint has_server, list chosen)
    @cython.final
    cdef bint displaces(self, Job job, Server server, Server other) noexcept
    @cython.final
    cdef bint outranks(self, Job job, Server server) noexcept


cdef bint has_units_for(Job job, Server server, list chosen) except -1
