cimport cython

from sojourn.engine.kernel.instants.admission cimport AdmissionQueue
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState
from sojourn.engine.kernel.stations.sharing cimport SharedStation
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class StationAdmission(AdmissionQueue):
    cdef StationNode station
    cdef Py_ssize_t least, most, unfilled
    cdef public bint is_always_away, is_uniform
    cdef public Pool slots

    @cython.locals(
        lane=Lane, team=TeamState, server=ServerState,
        claims=Py_ssize_t, own=Py_ssize_t, makes_room=bint, is_due=bint,
    )
    cdef double count_hopes(self) except? -1
    @cython.locals(lane=Lane, job=Job, earlier=Py_ssize_t, least=Py_ssize_t)
    cdef int run(self) except -1
    cdef bint has_room_for(self, Job job) except -1
    @cython.locals(has_units=bint, lane=Lane)
    cdef Lane lane_of(self, Job job)
    @cython.locals(team=TeamState)
    cdef double seats_for(self, Lane lane) except -1
    @cython.locals(lane=Lane, team=TeamState, claims=Py_ssize_t, shares=bint, is_same=bint)
    cdef Py_ssize_t claims_on(self, Lane own, bint only_certain) except -1
    cdef bint starts_are_pending(self) noexcept
    cdef bint admits(self, Job job) except -1
    @cython.locals(may_fit=bint, order=cython.longlong)
    cdef long long next_look(self, Job job) except *


cdef bint is_back(ServerState server, double now) noexcept


cdef class SharedAdmission(AdmissionQueue):
    cdef SharedStation station

    @cython.locals(leaving=Py_ssize_t)
    cdef double count_hopes(self) except? -1
    cdef double servers(self) noexcept
    cdef bint admits(self, Job job) except -1
    cdef long long next_look(self, Job job) except *
