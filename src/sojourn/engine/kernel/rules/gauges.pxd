cimport cython

from sojourn.engine.kernel.core.evaluators cimport Operand
from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.nodes.pools cimport Pool
from sojourn.engine.kernel.stations.servers cimport ServerState, TeamState


@cython.final
cdef class Presence:
    cdef Account account
    cdef long long placed, blocked


cdef class Gauge:
    cdef Py_ssize_t class_index
    cdef double scale

    cdef inline double at(self, Place place) except? -1
    @cython.locals(presence=Presence)
    cdef double of_own_class(self, Place place) except? -1
    @cython.locals(presence=Presence)
    cdef double of_all(self, Place place) except? -1
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class JobsGauge(Gauge):
    cdef double of_all(self, Place place) except? -1
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class WaitingGauge(Gauge):
    cdef double of_all(self, Place place) except? -1
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class InServiceGauge(Gauge):
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class ArrivalsGauge(Gauge):
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class DeparturesGauge(Gauge):
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class BusyTimeGauge(Gauge):
    cdef double of_class(self, Presence presence, Place place) except? -1


cdef class OnDutyGauge(Gauge):
    @cython.locals(team=TeamState)
    cdef double of_all(self, Place place) except? -1


cdef class FreeGauge(Gauge):
    @cython.locals(team=TeamState, sharers=double)
    cdef double of_all(self, Place place) except? -1


cdef class HereOperand(Operand):
    cdef Gauge gauge

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class ThereOperand(HereOperand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class NodeOperand(HereOperand):
    cdef list places
    cdef Place only

    @cython.locals(index=Py_ssize_t)
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class PoolOperand(Operand):
    cdef public Pool pool
    cdef bint with_free, with_held

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1
