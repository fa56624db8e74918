cimport cython

from sojourn.engine.kernel.core.scheduler cimport Scheduler
from sojourn.engine.kernel.core.jobs cimport Destination, Job, ClassState
from sojourn.engine.kernel.nodes.pools cimport Share
from sojourn.engine.kernel.core.primitives cimport LinkedList
from sojourn.engine.kernel.core.tallies cimport JobTally


@cython.final
cdef class SystemState(Scheduler):
    cdef readonly Py_ssize_t max_jobs
    cdef readonly list classes, jobs
    cdef readonly LinkedList spare
    cdef readonly long long numbered, ended, tickets
    cdef Py_ssize_t nesting
    cdef bint open_to_view
    cdef JobTally unmeasured
    cdef readonly Destination exit
    cdef public Py_ssize_t slot_count
    cdef readonly dict assigned
    cdef public JobObserver observer
    cdef list awaited

    @cython.locals(job=Job)
    cdef inline Job new_job(self, Py_ssize_t class_index)
    cdef Job make_job(self)
    @cython.locals(job=Job)
    cdef Job spare_record(self)
    @cython.locals(slot=Py_ssize_t)
    cdef inline void clear_slots(self, Job job) noexcept
    @cython.locals(slot=Py_ssize_t)
    cdef int copy_job(self, Job job, Job copy) except -1
    cdef inline int show_attributes(self, Job job) except -1
    @cython.locals(heir=Job)
    cdef Job carry_on(self, Job job)
    cdef int count_loss(self, Job job) except -1
    cdef int show_end(self, Job job, bint lost) except -1
    @cython.locals(job=Job)
    cdef unlink_jobs(self)
    cdef inline int count_passage(self, Job job) except -1
    cdef inline int enter(self, Job job, ClassState job_class, bint can_leave) except -1
    cdef int end_cycle(self, Job job) except -1
    @cython.locals(hops=Py_ssize_t)
    cdef int follow_overflows(self, Job job, Destination origin) except -1
    cdef inline int deliver(self, Job job, Destination target, Destination origin) except -1
    cdef inline int finish(self, Job job, bint lost) except -1
    @cython.locals(share=Share)
    cdef int free_holdings(self, Job job) except -1
    cdef inline int recycle(self, Job job) except -1


cdef class Exit(Destination):
    cdef SystemState system
    cdef bint lost

    cdef bint receive(self, Job job, Destination origin) except -1
