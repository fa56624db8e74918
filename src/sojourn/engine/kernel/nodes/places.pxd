cimport cython

from sojourn.engine.kernel.core.jobs cimport Destination, Job, Router, Terms
from sojourn.engine.kernel.core.primitives cimport KernelEvent
from sojourn.engine.kernel.nodes.blocking cimport Unblocker
from sojourn.engine.kernel.nodes.chances cimport Balking
from sojourn.engine.kernel.core.tallies cimport Census
from sojourn.engine.kernel.core.system cimport SystemState


cdef class Place(Destination):
    cdef readonly str group
    cdef SystemState system
    cdef readonly Census census
    cdef readonly list by_class, presences
    cdef readonly dict by_step
    cdef Py_ssize_t usual_class
    cdef Terms usual_terms
    cdef public double most_room
    cdef public bint is_watched
    cdef readonly Py_ssize_t waiting, undecided
    cdef readonly Unblocker unblocker
    cdef public Signal signal
    cdef public AdmissionQueue admission
    cdef public Contest contest

    cpdef double capacity_for(self, Job job) except -1
    cdef bint has_room(self, Job job) except -1
    @cython.locals(applicant=Destination)
    cdef Destination detain_for(self, Job job, Router router)
    cdef bint blocks(self, Job job) except -1
    cdef int enlist(self, Job job) except -1
    cdef int delist(self, Job job) except -1
    cdef bint receive(self, Job job, Destination origin) except -1
    @cython.locals(has_room=bint)
    cdef inline bint consider(self, Job job, Destination origin) except -1
    cdef int note_unserved(self, Job job) except -1
    cdef int note_leaving(self, Job job) except -1
    cdef bint makes_room(self, Job job, Py_ssize_t ahead) except -1
    cdef int wake_unblocker(self) except -1
    cdef int unblock(self, Job job) except -1
    cdef bint has_server_for(self, Job job) except -1
    cdef int withdraw(self, Job job) except -1
    cdef int complete(self, KernelEvent event) except -1

    @cython.locals(terms=Terms)
    cdef Terms terms_for(self, Job job)
    cdef int drop(self, Job job) except -1
    cdef int block(self, Job job, Destination target) except -1
    cdef int start_timer(self, Job job) except -1
    cdef bint keeps_pending(self, Job job, Destination origin) except -1
    cdef int divert(self, Job job, Router router) except -1
    cdef int displace(self, Job job, str cause) except -1
    cdef int evict(self, Job job) except -1
    cdef int lift_block(self, Job job) except -1
    cdef int time_out(self, Job job) except -1
    cdef int orphan(self, Job job) except -1
    cdef int discard(self, Job job) except -1

    cdef inline bint is_usual(self, Job job) noexcept
    cdef inline int set_terms(self, Job job) except -1
    cdef inline int reserve(self, Job job) except -1
    cdef inline int touch(self) except -1
    cdef bint balks(self, Job job) except -1
    @cython.locals(balking=Balking)
    cdef bint is_refused_by(self, Job job) except -1
    cdef int lose_balker(self, Job job) except -1
    cdef inline int admit(self, Job job) except -1
    cdef inline int wait(self, Job job) except -1
    cdef inline void stop_waiting(self, Job job) noexcept
    @cython.locals(target=double)
    cdef inline int begin(self, Job job) except -1
    cdef int abandon(self, Job job) except -1
    cdef inline bint forward(self, Job job) except -1
    cdef inline int leave(self, Job job, Destination target) except -1
    cdef inline int remove(self, Job job) except -1
    cdef inline int free_place(self) except -1


cdef class Patience(KernelEvent):
    cdef readonly Job job

    @cython.locals(place=Place)
    cdef int fire(self) except -1
