cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport Chain, Event, Heap
from sojourn.engine.kernel.stations.shifts cimport ShiftChange
from sojourn.engine.kernel.core.tallies cimport Account, Level, Staffing


cdef class Departure(Event):
    cdef readonly Place place

    cdef int fire(self) except -1


@cython.final
cdef class Tenancy:
    cdef readonly Account account
    cdef Py_ssize_t running, blocked


cdef class SharedStation(Place):
    cdef readonly Staffing staffing
    cdef readonly double servers
    cdef public object roster
    cdef Departure departure
    cdef readonly Heap running
    cdef readonly Chain unstarted
    cdef readonly Py_ssize_t blocked
    cdef readonly list tenancies
    cdef double progress, updated, rate

    cdef int arrive(self, Job job) except -1
    cdef int take(self, Job job) except -1
    cdef int withdraw(self, Job job) except -1
    @cython.locals(job=Job, tenancy=Tenancy)
    cdef int complete(self, Event event) except -1
    @cython.locals(tenancy=Tenancy)
    cdef int unblock(self, Job job) except -1

    @cython.final
    @cython.locals(tenancy=Tenancy)
    cdef int start(self, Job job) except -1
    @cython.final
    @cython.locals(job=Job)
    cdef set_servers(self, double servers)
    @cython.final
    cdef void catch_up(self) noexcept
    @cython.final
    @cython.locals(tenancy=Tenancy, sharers=double)
    cdef int share_out(self) except -1


cdef double on_tick(double time) noexcept
cdef void set_level(Level level, double count, double now) noexcept


cdef class SharedRoster(ShiftChange):
    cdef SharedStation station

    cdef apply(self, double change)
