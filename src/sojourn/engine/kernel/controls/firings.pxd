cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator, Setter
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.core.system cimport SystemState


cdef class ControlState(KernelEvent):
    cdef readonly tuple path
    cdef Py_ssize_t number, firings
    cdef SystemState system
    cdef double scale, fired_at
    cdef list setters
    cdef RuleEvaluator delay
    cdef readonly object delayed

    @cython.locals(setter=Setter)
    cdef int act(self) except -1
    @cython.locals(setter=Setter)
    cdef int put_off(self, double time) except -1
    @cython.locals(setter=Setter, values=list, index=Py_ssize_t)
    cdef int fire(self) except -1


cdef class Recurrence(KernelEvent):
    cdef readonly ControlState control
    cdef RuleEvaluator every

    cdef int schedule(self) except -1
    cdef int fire(self) except -1


cdef class FirstInterval(Reaction):
    cdef Recurrence recurrence

    cdef int run(self) except -1


cdef class Firing(Reaction):
    cdef ControlState control
    cdef bint is_due

    cdef int run(self) except -1


cdef class Trigger(Reaction):
    cdef readonly RuleEvaluator condition
    cdef Firing firing
    cdef bint was_true

    cdef int run(self) except -1
