cimport cython

from sojourn.engine.kernel.core.scheduler cimport Scheduler
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.tallies cimport Account, JobTally


cdef class Destination:
    cdef readonly str name
    cdef readonly bint may_block
    cdef readonly Py_ssize_t occupied

    cdef bint has_room(self, Job job) except -1
    cdef Destination detain_for(self, Job job, Router router)
    cdef int record_departure(self, Job job, Destination origin, Scheduler scheduler) except -1
    cdef bint blocks(self, Job job) except -1
    cdef int enlist(self, Job job) except -1
    cdef int delist(self, Job job) except -1
    cdef bint receive(self, Job job, Destination origin) except -1
    cdef int arrive(self, Job job) except -1
    cdef int unblock(self, Job job) except -1


cdef class Router:
    cdef readonly Destination only_target

    cdef inline Destination target_for(self, Job job)
    cdef Destination choose(self, Job job)
    cdef bint may_keep(self, Job job) except -1


cdef class Work:
    cdef readonly bint is_rule

    cdef double draw(self, Job job, ServerState server) except -1


cdef class DrawnWork(Work):
    cdef RandomStream stream

    cdef double draw(self, Job job, ServerState server) except -1


cdef class JobObserver:
    cdef int note(self, Job job) except -1


cdef class PartGroup:
    cdef readonly Job whole

    cdef part_ended(self, Job part, bint lost)


@cython.final
cdef class ClassState:
    cdef readonly str name, reference
    cdef readonly Py_ssize_t index
    cdef Account account
    cdef public double target_response


@cython.final
cdef class Terms:
    cdef readonly Destination place
    cdef public Destination door
    cdef readonly Account account
    cdef public double capacity, target_wait, target_response
    cdef public RandomStream service, patience
    cdef public bint gives_up, is_plain
    cdef public VisitRules rules
    cdef public Claim uses, acquire, release
    cdef public Balking balk
    cdef public ClassDraw becomes
    cdef public Router router, on_drop, on_abandon
    cdef readonly ClassState job_class
    cdef readonly double priority
    cdef public Work late_service
    cdef public Lane lane, holders_lane, resuming_lane
    cdef public SharingClass sharing
    cdef public SetUpTime setup
    cdef public TimeoutDoor timeout
    cdef public Router on_timeout, on_interrupt


cdef class Job(KernelEvent):
    # What every visit uses comes first, and then what every job uses, so that they share lines of
    # the cache.
    cdef readonly Terms terms
    cdef readonly JobTally tally
    cdef readonly Job mate
    cdef readonly KernelEvent timer
    cdef readonly double arrived, since, waited, work, remaining
    cdef readonly long long ticket
    cdef readonly int class_index, step
    cdef readonly bint present, waiting, started, alive, awaited
    cdef readonly long long number
    cdef readonly double entered, total_wait
    cdef readonly ClassState entry_class
    cdef readonly JobTally entry_tally
    cdef public object attributes
    cdef readonly list holdings
    cdef readonly PartGroup family
    cdef readonly double patience, priority
    cdef readonly BlockedEntry hold
    cdef readonly ServerState server
    cdef readonly Lane lane
    cdef readonly Destination target
    cdef readonly str part_label
    cdef tuple parts_made
    cdef long long restarts, restarted_ticket
    cdef double* slots
    cdef object slot_array
    cdef readonly Destination origin
    cdef readonly ServerState served_by
    cdef readonly double target_wait
    cdef readonly int visit_class, visit_step
    cdef readonly bint served
    cdef double weight
    cdef readonly TimeoutTimer timeout
    cdef double setup_time
    cdef readonly long long spoilt_setups
    cdef long long cut_short
    cdef readonly bint is_fresh, is_orphan

    cdef int fire(self) except -1
    cpdef double waited_by(self, double now) noexcept
    cdef bint holds_its_units(self) except -1
    cpdef long long times_restarted(self) except -1
