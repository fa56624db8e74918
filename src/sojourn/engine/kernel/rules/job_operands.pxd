cimport cython

from sojourn.engine.kernel.core.evaluators cimport Operand
from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.scheduler cimport Scheduler
from sojourn.engine.kernel.core.steps cimport Steps
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.servers cimport ServerState


cdef class ClockOperand(Operand):
    cdef Scheduler scheduler
    cdef double scale

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class TimetableOperand(ClockOperand):
    cdef public Steps steps

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class AgeOperand(ClockOperand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class WaitedOperand(ClockOperand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class IdleOperand(ClockOperand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class NumberOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class StepOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class ClassOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class ServedOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class VisitsOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class MembershipOperand(Operand):
    cdef list answers

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class SlotOperand(Operand):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class AttributeOperand(Operand):
    cdef str name

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1
    @cython.locals(number=object)
    cdef double look_up(self, Job job) except? -1


cdef class PreviousOperand(Operand):
    cdef Operand operand

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class ServerOperand(Operand):
    cdef public dict by_team

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1
