cimport cython

from .dispatch cimport Matcher
from .jobs cimport Job
from .lanes cimport Lane
from .servers cimport Server, Team


cdef class Preemptor(Matcher):
    cdef str preempt
    cdef bint srpt
    cdef list victims

    cdef bint has_server_for(self, Job job) except -1
    @cython.locals(lane=Lane, victims=list)
    cdef bint accepts(self, Job job) except -1
    @cython.locals(server=Server)
    cdef launch(self)
    @cython.final
    @cython.locals(lane=Lane, team=Team, server=Server, has_server=bint, enough=bint)
    cdef list victims_for(self, Job job)
    @cython.final
    @cython.locals(lane=Lane, team=Team, server=Server, worst=Server)
    cdef Server worst_for(self, Job job, bint has_server, list chosen)
    @cython.final
    @cython.locals(lane=Lane, team=Team, server=Server, best=Server, useful=bint)
    cdef Server holder_of_both(self, Job job, Server worst)
    @cython.final
    cdef bint outranks(self, Job job, Server server) noexcept
