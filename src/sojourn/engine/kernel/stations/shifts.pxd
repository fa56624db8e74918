cimport cython

from sojourn.engine.kernel.nodes.pools cimport Pool, Share
from sojourn.engine.kernel.core.primitives cimport Event
from sojourn.engine.kernel.stations.servers cimport Server, Team
from sojourn.engine.kernel.stations.stations cimport Station
from sojourn.engine.kernel.core.steps cimport Steps
from sojourn.engine.kernel.core.world cimport World


cdef class ShiftChange(Event):
    cdef readonly str name
    cdef World world
    cdef readonly Steps steps

    cdef schedule(self)
    cdef int fire(self) except -1
    cdef apply(self, double change)


cdef class Roster(ShiftChange):
    cdef Station station
    cdef readonly Team team
    cdef str shift_end

    @cython.locals(server=Server)
    cdef apply(self, double change)
    @cython.locals(server=Server, worst=Server, ending=Py_ssize_t, interrupts=bint, jobless=bint)
    cpdef trim(self)
    cdef dismiss(self, Server server)


cpdef Py_ssize_t number_of(Server server)
cdef bint is_ending(Server server, double now) noexcept
cdef bint leaves_before(Server server, Server other) noexcept
cdef take_job_off(Station station, Server server, str shift_end)


cdef class PoolRoster(ShiftChange):
    cdef Pool pool
    cdef readonly dict users

    @cython.locals(station=Station, team=Team, server=Server, worst=Server)
    cdef apply(self, double change)
    @cython.locals(share=Share)
    cdef double units_of(self, Server server) except -1
