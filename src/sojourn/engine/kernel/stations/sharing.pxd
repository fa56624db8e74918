cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport KernelEvent, Heap
from sojourn.engine.kernel.stations.shared_queue cimport SharedQueue
from sojourn.engine.kernel.stations.shifts cimport ShiftChange
from sojourn.engine.kernel.core.tallies cimport Account, Level, StaffAccount


cdef class Departure(KernelEvent):
    cdef readonly Place place

    cdef int fire(self) except -1


@cython.final
cdef class SharingClass:
    cdef readonly Account account
    cdef Py_ssize_t running, blocked, orphans


cdef class SharedStation(Place):
    cdef readonly StaffAccount staffing
    cdef readonly double servers
    cdef public double limit
    cdef public object roster
    cdef Departure departure
    cdef readonly Heap running
    cdef readonly SharedQueue queue
    cdef readonly Py_ssize_t serving, blocked
    cdef readonly list sharings
    cdef double progress, received, updated, rate
    cdef readonly double speed
    cdef public Reaction speed_follower

    cdef int arrive(self, Job job) except -1
    cdef int withdraw(self, Job job) except -1
    @cython.locals(job=Job)
    cdef int complete(self, KernelEvent event) except -1
    cdef int evict(self, Job job) except -1
    cdef int orphan(self, Job job) except -1
    cdef int unblock(self, Job job) except -1

    cdef inline bint can_start(self) noexcept
    cdef inline int seat(self, Job job) except -1
    cdef int start(self, Job job) except -1
    cdef inline void stop(self, Job job) noexcept
    cdef int begin_waste(self, Job job) except -1
    cdef int note_received(self, Job job) except -1
    @cython.locals(sharing=SharingClass, share=double, total=double)
    cdef int count_waste(self) except -1
    cdef inline int refill(self) except -1
    @cython.locals(job=Job)
    cdef set_servers(self, double servers)
    cdef int set_speed(self, double speed) except -1
    cdef inline bint is_due(self) noexcept
    cdef inline int catch_up(self) except -1
    @cython.locals(in_use=double)
    cdef inline int count_servers(self, double blocked) except -1
    cdef inline int depart_after(self, double length) except -1

    cpdef list running_jobs(self)
    cpdef Job next_finished(self)
    @cython.locals(job=Job, count=Py_ssize_t)
    cdef Py_ssize_t most_finishing(self) except -1
    cdef double share_of(self, Job job) except -1
    cdef double orphans_share(self, SharingClass sharing) except? -1
    cdef double received_by(self, Job job) except -1
    cdef int add_sharer(self, Job job) except -1
    @cython.locals(job=Job)
    cdef Job pop_finished(self)
    cdef int remove_sharer(self, Job job) except -1
    cdef int count_blocked(self, Job job, Py_ssize_t change) except -1
    cdef int count_orphan(self, Job job, Py_ssize_t change) except -1
    cdef int advance(self, double length) except -1
    @cython.locals(sharing=SharingClass, sharers=double)
    cdef int share_out(self) except -1


cdef void set_level(Level level, double count, double now) noexcept


cdef class SharedShifts(ShiftChange):
    cdef SharedStation station

    cdef apply(self, double change)
