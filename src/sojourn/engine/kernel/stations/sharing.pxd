cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport LinkedList, KernelEvent, Heap
from sojourn.engine.kernel.stations.shifts cimport ShiftChange
from sojourn.engine.kernel.core.tallies cimport Account, Level, StaffAccount


cdef class Departure(KernelEvent):
    cdef readonly Place place

    cdef int fire(self) except -1


@cython.final
cdef class SharingClass:
    cdef readonly Account account
    cdef Py_ssize_t running, blocked


cdef class SharedStation(Place):
    cdef readonly StaffAccount staffing
    cdef readonly double servers
    cdef public object roster
    cdef Departure departure
    cdef readonly Heap running
    cdef readonly LinkedList unstarted
    cdef readonly Py_ssize_t blocked
    cdef readonly list sharings
    cdef double progress, updated, rate
    cdef readonly double speed
    cdef public Reaction speed_follower

    cdef int arrive(self, Job job) except -1
    cdef int take(self, Job job) except -1
    cdef int withdraw(self, Job job) except -1
    @cython.locals(job=Job, sharing=SharingClass)
    cdef int complete(self, KernelEvent event) except -1
    @cython.locals(sharing=SharingClass)
    cdef int unblock(self, Job job) except -1

    @cython.final
    @cython.locals(sharing=SharingClass)
    cdef int start(self, Job job) except -1
    @cython.final
    @cython.locals(job=Job)
    cdef set_servers(self, double servers)
    cdef int time_at_speed(self, double length) except -1
    @cython.final
    cdef int set_speed(self, double speed) except -1
    @cython.final
    cdef void catch_up(self) noexcept
    @cython.final
    @cython.locals(sharing=SharingClass, sharers=double)
    cdef int share_out(self) except -1


cdef void set_level(Level level, double count, double now) noexcept


cdef class SharedShifts(ShiftChange):
    cdef SharedStation station

    cdef apply(self, double change)
