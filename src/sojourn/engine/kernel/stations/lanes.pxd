cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.core.primitives cimport LinkedList, Heap
from sojourn.engine.kernel.core.streams cimport RandomStream


cdef class Lane:
    cdef readonly double priority
    cdef readonly list teams
    cdef readonly Claim needs
    cdef readonly dict for_fewer_teams
    cdef public bint holds_batches
    cdef bint needs_length, draws
    cdef LinkedList line
    cdef readonly TeamState only_team
    cdef readonly Py_ssize_t size
    cdef public RuleEvaluator gate
    cdef readonly Lane template
    cdef public dict ranks
    cdef public bint is_by_wait
    cdef public list delays
    cdef readonly bint is_overdue
    cdef readonly list peers
    cdef tuple address
    cdef Py_ssize_t likenesses
    cdef object stage

    cdef set_teams(self, list teams)
    cdef inline double skill_rank(self, TeamState team) except? -1
    @cython.locals(job=Job, jobs=list)
    cdef list leaders(self)
    cdef list pop_interrupted(self, long long order)
    @cython.locals(other=Job, ahead=list)
    cdef int adopt(self, Job job) except -1
    cdef inline bint can_start(self) except -1
    @cython.locals(team=TeamState)
    cdef bint has_idle_server(self) except -1
    cdef int push(self, Job job, long long ticket) except -1
    cdef int push_interrupted(self, Job job, long long ticket) except -1
    cdef Job head(self)
    cdef Job any_job(self)
    cdef double rank(self, Job job) except? -1
    cdef double place_of(self, Job job) except? -1
    cdef Job one_of(self, list jobs)
    @cython.locals(job=Job, jobs=list)
    cdef list first_few(self, Py_ssize_t count)
    cdef inline Lane kind(self)
    cdef void remove(self, Job job) noexcept
    cdef Job pop(self)
    cdef inline Job pop_line(self)
    cdef int restore(self, Job job) except -1


cdef class LastFirst(Lane):
    cdef int push(self, Job job, long long ticket) except -1


cdef class Sorted(Lane):
    cdef Heap heap

    cdef double key(self, Job job) except? -1
    cdef int push(self, Job job, long long ticket) except -1
    cdef Job head(self)
    cdef void remove(self, Job job) noexcept
    cdef Job pop(self)
    cdef int restore(self, Job job) except -1


cdef class ShortestFirst(Sorted):
    cdef double key(self, Job job) except? -1


cdef class ShortestRemaining(ShortestFirst):
    cdef int push(self, Job job, long long ticket) except -1
    cdef int push_interrupted(self, Job job, long long ticket) except -1


cdef class OrderedByFunction(Sorted):
    cdef object function

    cdef double key(self, Job job) except? -1


cdef double as_decimal(double number) noexcept


cdef class LeastFirst(Sorted):
    cdef RuleEvaluator ranking

    cdef double key(self, Job job) except? -1


cdef class RandomOrder(Sorted):
    cdef RandomStream uniforms, clocks

    cdef Job head(self)
    cdef double rank(self, Job job) except? -1
    cdef Job any_job(self)
    cdef double place_of(self, Job job) except? -1
    cdef Job one_of(self, list jobs)
