cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Destination, Job, JobObserver, Router, Terms, Work
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.nodes.chances cimport ClassDraw
from sojourn.engine.kernel.rules.gauges cimport Presence
from sojourn.engine.kernel.stations.servers cimport ServerState


@cython.final
cdef class JobDraw:
    cdef RandomStream stream
    cdef Py_ssize_t slot
    cdef JobDraw following

    cdef inline int give(self, Job job) except -1
    @cython.locals(draw=JobDraw)
    cdef int give_rest(self, Job job) except -1


@cython.final
cdef class VisitRules:
    cdef SystemState system
    cdef Presence presence
    cdef public JobDraw draws
    cdef public Py_ssize_t visits_slot
    cdef public RuleEvaluator priority, patience, target_wait, weight
    cdef public Work service
    cdef public bint remembers, knows_servers
    cdef public JobObserver observer
    cdef public Destination last_door

    cdef inline int offer(self, Job job) except -1
    cpdef double visits_of(self, Job job) except -1
    cdef int rank(self, Job job) except -1
    cdef int greet(self, Job job) except -1
    cdef int weigh(self, Job job) except -1
    cdef inline int note_start(self, Job job, ServerState server) except -1
    cdef int link_mates(self, Job job, ServerState server) except -1
    cdef int note_end(self, Job job) except -1


cdef class Greeter(Destination):
    cdef int arrive(self, Job job) except -1


cdef class RuleWork(Work):
    cdef RuleEvaluator evaluator
    cdef JobDraw redraws

    cdef double draw(self, Job job, ServerState server) except -1


cdef class Assigning(Router):
    cdef list setters
    cdef Router router

    cdef Destination choose(self, Job job)
    @cython.locals(index=Py_ssize_t)
    cdef inline Destination assign_and_route(self, Job job)


cdef class Sending(Assigning):
    cdef Terms terms
    cdef SystemState system

    cdef Destination choose(self, Job job)


cdef class ByCondition(Router):
    cdef RuleEvaluator condition
    cdef Router router
    cdef ClassDraw becomes
    cdef ByCondition otherwise

    @cython.locals(item=ByCondition)
    cdef Destination choose(self, Job job)
    cdef inline bint takes(self, Job job) except -1
    @cython.locals(target=Destination)
    cdef inline Destination follow(self, Job job)


cdef class ToLeast(Router):
    cdef list targets
    cdef RuleEvaluator ranking

    @cython.locals(best=Py_ssize_t, index=Py_ssize_t, least=double)
    cdef Destination choose(self, Job job)
