cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer
from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job, JobObserver
from sojourn.engine.kernel.core.primitives cimport Bins
from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.core.tallies cimport Meter, MeterReading


@cython.final
cdef class MeasureTally:
    cdef double measured, weight, highest
    cdef Bins from_zero, below_zero

    cdef inline void add(self, double value, double weight) noexcept


cdef class MeasureMeter(Meter):
    cdef list tallies
    cdef Py_ssize_t padding

    cpdef MeterReading read(self, double now, bint in_later_period)
    @cython.locals(tally=MeasureTally)
    cdef MeasureTally copy_of(self, Py_ssize_t period)
    cdef int write_tally(self, Buffer cells, MeasureTally tally) except -1


cdef class JobMeter(MeasureMeter):
    cdef object histograms

    cdef begin_period(self, double now, bint measured)
    cdef int write(self, Buffer cells, Py_ssize_t period, MeterReading before, MeterReading after) except -1


cdef class JobProbe(JobObserver):
    cdef JobMeter meter
    cdef RuleEvaluator rule, condition
    cdef bint is_at_exit
    cdef JobObserver following

    @cython.locals(period=Py_ssize_t, value=double, tally=MeasureTally)
    cdef int note(self, Job job) except -1


cdef class StateMeter(MeasureMeter):
    cdef double scale, value, since
    cdef MeasureTally tally
    cdef bint counts

    cdef inline void credit(self, double now) noexcept
    cdef begin_period(self, double now, bint measured)
    @cython.locals(stretch=double)
    cdef int write(self, Buffer cells, Py_ssize_t period, MeterReading before, MeterReading after) except -1


cdef class StateProbe(Reaction):
    cdef StateMeter meter
    cdef RuleEvaluator rule, condition

    cdef int run(self) except -1
