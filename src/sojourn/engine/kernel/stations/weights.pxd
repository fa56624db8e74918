cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport Heap, KernelEvent
from sojourn.engine.kernel.stations.sharing cimport SharedStation, SharingClass


@cython.final
cdef class Stake:
    cdef double running, blocked, orphans


@cython.final
cdef class CohortMark(KernelEvent):
    cdef Cohort cohort


@cython.final
cdef class Cohort(KernelEvent):
    cdef SharingClass sharing
    cdef CohortMark mark
    cdef Heap finishes
    cdef Tier tier
    cdef Py_ssize_t blocked, orphans
    cdef double weight, factor, progress, received, tier_progress, tier_received

    cdef int open(self, SharingClass sharing, double weight) except -1
    cdef inline void catch_up(self) noexcept


@cython.final
cdef class Tier:
    cdef bint is_capped
    cdef Heap finishes, edge
    cdef dict stakes
    cdef double total, peak, rate, progress, received

    cdef inline Cohort nearest(self)
    cdef Stake stake_of(self, SharingClass sharing)
    cdef int take(self, Cohort cohort, double now) except -1
    cdef int give_up(self, Cohort cohort) except -1
    @cython.locals(stake=Stake, factor=double)
    cdef int count(self, Cohort cohort, double sign) except -1
    @cython.locals(work=double)
    cdef int schedule(self, Cohort cohort) except -1
    @cython.locals(mark=CohortMark, cohort=Cohort, stake=Stake, cohorts=list)
    cdef int restart(self) except -1
    cdef void advance(self, double length, double speed) noexcept
    cdef double time_to_finish(self) noexcept


cdef class WeightedStation(SharedStation):
    cdef Tier capped, uncapped, next_tier
    cdef dict cohorts
    cdef list spare

    @cython.locals(cohort=Cohort)
    cdef Cohort lift(self, Job job)
    cdef int settle(self, Cohort cohort) except -1
    @cython.locals(cohort=Cohort)
    cpdef list running_jobs(self)
    cpdef Job next_finished(self)
    cdef Py_ssize_t most_finishing(self) except -1
    @cython.locals(cohort=Cohort)
    cdef double share_of(self, Job job) except -1
    cdef double orphans_share(self, SharingClass sharing) except? -1
    @cython.locals(cohort=Cohort)
    cdef double received_by(self, Job job) except -1
    cdef int add_sharer(self, Job job) except -1
    cdef Job pop_finished(self)
    cdef int remove_sharer(self, Job job) except -1
    cdef int count_blocked(self, Job job, Py_ssize_t change) except -1
    cdef int count_orphan(self, Job job, Py_ssize_t change) except -1
    cdef int advance(self, double length) except -1
    @cython.locals(capped=Tier, uncapped=Tier, cohort=Cohort, now=double)
    cdef int balance(self) except -1
    @cython.locals(
        sharing=SharingClass, whole=Stake, part=Stake, now=double, rate=double, busy=double,
        blocked=double, all_blocked=double,
    )
    cdef int share_out(self) except -1
    @cython.locals(whole=double, part=double, is_capped=bint)
    cdef double choose_next(self) except -1
