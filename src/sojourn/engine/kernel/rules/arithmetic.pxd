from sojourn.engine.kernel.core.evaluators cimport Operand
from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.servers cimport ServerState

cdef double slack_at(double number) noexcept


cdef class Operated(Operand):
    cdef Operand first, second, third
    cdef object operator

    cdef inline double defined(self, double result, double a, double b, Job job) except? -1
    cdef undefined(self, double a, double b, Job job)


cdef class Plus(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Minus(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Multiplied(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Divided(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Modulo(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Raised(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class BothTrue(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class EitherTrue(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Untrue(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class IfElse(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Smaller(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Larger(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Magnitude(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class RoundedDown(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class RoundedUp(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class PowerOfE(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Logarithm(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class SquareRoot(Operated):
    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Ordering(Operated):
    cdef double if_less, if_equal, if_more

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Transformed(Operated):
    cdef object function

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


cdef class Guarded(Operand):
    cdef Operand operand
    cdef public double low, high
    cdef bint is_whole
    cdef object cause

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1
