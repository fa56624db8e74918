cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.scheduler cimport Scheduler
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.stations.servers cimport ServerState

@cython.locals(gap=double)
cdef bint is_equal(double a, double b) noexcept
cdef bint is_less(double a, double b) noexcept


cdef class Operand:
    cdef public double number
    cdef bint is_number
    cdef int slot
    cdef public object fault

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1
    cdef inline double read(
        self, Job job, ServerState server, Place here, Destination there
    ) except? -1


@cython.final
cdef class Variate(Operand):
    cdef RandomStream stream
    cdef Variate following

    cdef inline int renew(self) except -1
    @cython.locals(variate=Variate)
    cdef int renew_rest(self) except -1


cdef class CalledOperand(Operand):
    cdef object function

    cdef double value(self, Job job, ServerState server, Place here, Destination there) except? -1


@cython.final
cdef class RuleEvaluator:
    cdef Operand root
    cdef Variate variates
    cdef readonly Place here
    cdef Scheduler scheduler
    cdef readonly double scale
    cdef readonly object rule, fault
    cdef readonly double longest

    cdef inline double value(self, Job job, ServerState server, Destination there) except? -1
    cdef inline bint holds(self, Job job, ServerState server, Destination there) except -1
    cdef inline double finite(self, Job job, ServerState server, Destination there) except? -1
    cdef inline double to_average(self, Job job) except? -1
    cdef inline double ticks(self, Job job, ServerState server, Destination there) except -1
    cdef inline double ticks_or_endless(
        self, Job job, ServerState server, Destination there
    ) except -1
    @cython.locals(ticks=double)
    cdef inline double in_ticks(self, double time) except -1
    cdef double ticks_left(self, Job job) except? -1
    cdef bint is_rounding(self, double time) noexcept
    cdef double below_zero(self, double time, Job job) except -1
    cdef not_finite(self, double number, Job job)


cdef class Watcher:
    cdef int notice(self) except -1


@cython.final
cdef class VariableState(Operand):
    cdef readonly str name
    cdef Scheduler scheduler
    cdef readonly list watchers

    @cython.locals(watcher=Watcher)
    cdef int set(self, double number) except -1


cdef class Setter:
    cdef readonly RuleEvaluator evaluator

    cdef inline int run(self, Job job, ServerState server) except -1
    cdef int store(self, Job job, double number) except -1


cdef class VariableSetter(Setter):
    cdef readonly VariableState variable

    cdef int store(self, Job job, double number) except -1


cdef class AttributeSetter(Setter):
    cdef str name
    cdef Py_ssize_t slot

    cdef int store(self, Job job, double number) except -1
