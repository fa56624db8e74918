cimport cython

from sojourn.engine.kernel.core.evaluators cimport RuleEvaluator
from sojourn.engine.kernel.core.jobs cimport Destination, Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.final
cdef class Delay:
    cdef readonly list teams
    cdef public double ticks
    cdef Py_ssize_t slot

    cdef inline double length_for(self, Job job) noexcept


@cython.final
cdef class ArrivalValue:
    cdef RuleEvaluator evaluator
    cdef Py_ssize_t slot
    cdef bint is_time

    cdef int work_out(self, Job job) except -1


cdef class SortingDoor(Destination):
    cdef list values
    cdef Destination door

    @cython.locals(value=ArrivalValue)
    cdef int arrive(self, Job job) except -1


cdef class DelayEnd(KernelEvent):
    cdef LaneSorter sorter
    cdef readonly Job job
    cdef double waited

    cdef int fire(self) except -1


@cython.final
cdef class LaneSorter:
    cdef StationNode station
    cdef object make_lane
    cdef public bint has_priority_rule, keeps_turns
    cdef readonly list group_slots
    cdef dict in_use, spare, probes, groups, timers
    cdef list spare_timers
    cdef double next_delay
    cdef long long timer_order

    cdef Lane lane_at(self, Lane template, Job job)
    @cython.locals(lane=Lane)
    cdef Lane probe(self, Lane template, Job job)
    cdef int note_removal(self, Lane lane, Job job) except -1
    cdef int promote(self, Job job, double waited) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef group_of(self, Job job)
    @cython.locals(stage=object, bit=object, delay=Delay)
    cdef stage_of(self, Lane template, Job job, double waited)
    @cython.locals(timer=DelayEnd)
    cdef int set_timer(self, Job job) except -1
    @cython.locals(timer=DelayEnd)
    cdef int cancel_timer(self, Job job) except -1
    @cython.locals(lane=Lane, template=Lane, spare=list)
    cdef Lane lane_with(self, tuple address)
    @cython.locals(delay=Delay)
    cdef int fit(self, Lane lane, Lane template, stage) except -1
    cdef int tidy(self, Lane lane) except -1


@cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
cdef Py_ssize_t first_below(list lanes, double priority) except -1
cpdef insert_lane(list lanes, Lane lane)
@cython.locals(index=Py_ssize_t)
cdef int remove_lane(list lanes, Lane lane) except -1
