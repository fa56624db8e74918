from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.core.reactions cimport Reaction
from sojourn.engine.kernel.nodes.pools cimport Pool
from sojourn.engine.kernel.stations.shifts cimport ShiftChange
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class SlotCount(ShiftChange):
    cdef int change_from(self, double before) except -1


cdef class SlotBook(Reaction):
    cdef readonly StationNode station
    cdef readonly Pool pool
    cdef SlotCount count
    cdef readonly PeriodStart period
    cdef bint is_due
    cdef double taken, given, this_count

    cdef int run(self) except -1
    cdef void take(self) noexcept
    cdef double given_by(self, double now) noexcept


cdef class PeriodStart(KernelEvent):
    cdef readonly SlotBook book
    cdef public double every
    cdef double periods

    cdef int fire(self) except -1
