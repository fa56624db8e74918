cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.core.tallies cimport Waste


cdef class TimeoutDoor(Destination):
    cdef Destination inner
    cdef SystemState system
    cdef RandomStream stream
    cdef RuleEvaluator rule
    cdef readonly bint stops_work
    cdef public object backlog

    cdef int offer(self, Job job) except -1
    cdef bint is_too_late(self, Job job) except -1
    @cython.locals(timer=TimeoutTimer)
    cdef int start(self, Job job) except -1
    @cython.locals(place=Place)
    cdef int arrive(self, Job job) except -1


@cython.final
cdef class ServiceSpell:
    cdef Waste of_class, of_team
    cdef double start, end, amount


cdef class TimeoutTimer(KernelEvent):
    cdef readonly Job job, leader
    cdef SystemState system
    cdef readonly double length
    cdef int step
    cdef ServerState server
    cdef list spells

    @cython.locals(system=SystemState)
    cdef int set(self, double arrived) except -1
    @cython.locals(server=ServerState, has_it=bint)
    cdef ServerState server_in_use(self)
    @cython.locals(spell=ServiceSpell, earlier=ServiceSpell, index=Py_ssize_t)
    cdef int credit(self, Waste of_class, Waste of_team, double start, double amount) except -1
    @cython.locals(spell=ServiceSpell)
    cdef int write_off(self) except -1
    @cython.locals(job=Job, place=Place)
    cdef int fire(self) except -1


@cython.locals(whole=Job)
cdef int count_as_late(Job job) except -1

cdef int count_timeout(Job job) except -1

@cython.locals(system=SystemState, heir=Job, share=Share)
cdef int leave_work_behind(Place place, Job job) except -1
