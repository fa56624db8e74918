cimport cython

from sojourn.engine.kernel.core.scheduler cimport Scheduler, Task
from sojourn.engine.kernel.core.jobs cimport Destination, Job, Router
from sojourn.engine.kernel.nodes.places cimport Place


@cython.final
cdef class PendingAdmissions:
    cdef readonly Py_ssize_t size
    cdef list emptier
    cdef PendingJob refused

    @cython.locals(admission=AdmissionQueue)
    cdef int rewind(self, PendingJob refused) except -1
    @cython.locals(admission=AdmissionQueue, place=Place)
    cdef int restore(self) except -1
    @cython.locals(admission=AdmissionQueue)
    cdef int count_out(self) except -1


cdef class PendingJob(Destination):
    cdef AdmissionQueue admission
    cdef readonly Job job
    cdef readonly Router router
    cdef readonly Destination origin
    cdef list refused_by
    cdef readonly list blocking
    cdef readonly bint is_unrecorded

    cdef bint blocks(self, Job job) except -1
    cdef int enlist(self, Job job) except -1
    cdef int record_departure(self, Job job, Destination origin, Scheduler scheduler) except -1
    cdef bint receive(self, Job job, Destination origin) except -1
    cdef int enter(self) except -1
    cdef int turn_away(self) except -1
    @cython.locals(sender=Place)
    cdef go_to(self, Destination target)


cdef class AdmissionQueue(Task):
    cdef Place place
    cdef PendingAdmissions pending
    cdef long long usual_order, last_order
    cdef readonly object applicants
    cdef public bint has_instant_service
    cdef double hopes, counted_at
    cdef Py_ssize_t occupied_before, hidden

    cdef double count_hopes(self) except? -1
    cdef bint admits(self, Job job) except -1
    cdef long long next_look(self, Job job) except *  # Cython writes an override's -1 as -1LLLL
    cdef Py_ssize_t coming(self) noexcept
    cdef int note_departure(self) except -1
    @cython.locals(is_second_try=bint, holds=bint)
    cdef PendingJob applicant_for(self, Job job, Router router)
    cdef bint detains(self, Job job, Destination origin) except -1
    cdef int line_up(self, PendingJob applicant) except -1
    cdef int look_in(self, long long order) except -1
    @cython.locals(is_early=bint)
    cdef long long last_look(self) noexcept
    @cython.locals(applicant=PendingJob, is_admitted=bint, order=cython.longlong)
    cdef int run(self) except -1
