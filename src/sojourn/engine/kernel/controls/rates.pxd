cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.nodes.sources cimport Gaps, SourceNode


cdef class OpenGaps(Gaps):
    cdef double drawn, begins

    cdef double next(self, double now) except? -2


cdef class RuledSource(SourceNode):
    cdef readonly RuleEvaluator rule
    cdef OpenGaps open_gaps
    cdef Closing closing
    cdef bint is_timed, holds_injected
    cdef double rate, needed, since

    cdef int open(self) except -1
    @cython.locals(has_injected=bint)
    cdef int complete(self, KernelEvent event) except -1
    @cython.locals(has_injected=bint)
    cdef int unblock(self, Job job) except -1
    cdef int arrive(self, Job job) except -1
    cdef int begin_gap(self, bint is_injected) except -1
    cdef int update(self) except -1
    @cython.locals(is_due=bint, gap=double)
    cdef int schedule(self) except -1
    @cython.locals(job=Job, sign=double, seen=double)
    cdef int count_jobs(self, bint is_due) except -1
    cpdef bint is_stalled(self) except -1
    @cython.locals(job=Job, has_injected=bint)
    cdef close(self)


cdef class Closing(KernelEvent):
    cdef readonly RuledSource source

    cdef int fire(self) except -1


cdef class RateFollower(Reaction):
    cdef RuledSource source

    cdef int run(self) except -1
