cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job, Terms
from sojourn.engine.kernel.nodes.chances cimport ClassDraw
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.core.primitives cimport LinkedList, KernelEvent
from sojourn.engine.kernel.stations.sharing cimport Departure
from sojourn.engine.kernel.core.steps cimport Steps
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.tallies cimport Account, Level, StaffAccount


cdef class Gaps:
    cdef RandomStream stream

    cdef double next(self, double now) except? -2


cdef class ListedTimes(Gaps):
    cdef double previous

    cdef double next(self, double now) except? -2


cdef class VaryingRate(Gaps):
    cdef Steps steps
    cdef double scale, per_period, shift

    @cython.locals(periods=double)
    cdef double next(self, double now) except? -2


cdef class SourceNode(Place):
    cdef readonly StaffAccount staffing
    cdef Departure departure
    cdef public Gaps gaps
    cdef public ClassDraw classes
    cdef public RandomStream batch_sizes
    cdef public object attributes
    cdef public bint can_leave
    cdef public double first, left, until
    cdef readonly LinkedList injected
    cdef readonly Job job
    cdef readonly Py_ssize_t holding
    cdef Level state, charge
    cdef Account charged

    cdef int complete(self, KernelEvent event) except -1
    cdef int unblock(self, Job job) except -1
    cdef bint receive(self, Job job, Destination origin) except -1
    cdef int arrive(self, Job job) except -1
    cdef int open(self) except -1

    cdef void become(self, Level state) noexcept
    cdef inline void charge_to(self, Level charge) noexcept
    @cython.locals(terms=Terms)
    cdef int close_at(self, double time) except -1
    cdef int supply(self) except -1
    @cython.locals(empty_batches=Py_ssize_t, open_for_longer=bint, terms=Terms)
    cdef inline int make_next(self, double now) except -1
    @cython.locals(job=Job, last=Job)
    cdef inline Job make_batch(self, double size)
    cdef double batch_size(self) except? -2
    cdef Job make_job(self)
    cdef int start(self, Job job, double ends) except -1


cdef class PlainSource(SourceNode):
    cdef Account account
    cdef RandomStream gap_stream

    cdef int open(self) except -1
    cdef inline int emit(self) except -1
    cdef inline int send_one(self, double now, double gap) except -1


cdef class Emission(Departure):
    cdef PlainSource source

    cdef int fire(self) except -1
