cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Destination, Job, Router
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.nodes.chances cimport ClassDraw
from sojourn.engine.kernel.nodes.forks cimport ForkedParts, Gathering
from sojourn.engine.kernel.nodes.places cimport Place


@cython.final
cdef class SplitParts(ForkedParts):
    cdef dict held


cdef class SplitOutlet(Place):
    @cython.locals(parts=SplitParts)
    cdef int block(self, Job job, Destination target) except -1
    @cython.locals(parts=SplitParts, whole=Job)
    cdef int unblock(self, Job job) except -1
    @cython.locals(parts=SplitParts)
    cdef Destination let_go(self, Job part)


cdef class SplitEnd(Destination):
    cdef SystemState system
    cdef dict leaving
    cdef SplitOutlet outlet

    @cython.locals(parts=SplitParts)
    cdef bint blocks(self, Job job) except -1
    cdef int enlist(self, Job job) except -1
    @cython.locals(parts=SplitParts, part=Job)
    cdef int delist(self, Job job) except -1
    @cython.locals(parts=SplitParts)
    cdef bint receive(self, Job job, Destination origin) except -1


cdef class Splitting(Router):
    cdef Router router
    cdef SplitEnd end
    cdef SystemState system
    cdef Gathering gathering
    cdef public Py_ssize_t count
    cdef public RuleEvaluator rule
    cdef public ClassDraw becomes

    @cython.locals(count=Py_ssize_t, family=SplitParts, part=Job)
    cdef Destination choose(self, Job job)
    @cython.locals(number=double, whole=double)
    cdef Py_ssize_t count_for(self, Job job) except -1
    cdef int route(self, Job part, Job whole, SplitParts family) except -1
