cimport cython

from .agenda cimport Task
from .jobs cimport Destination, Job, Terms
from .pools cimport Share
from .primitives cimport Event
from .streams cimport Picker, Stream
from .tallies cimport Census
from .world cimport World

cdef class Gate


@cython.final
cdef class Balking:
    cdef tuple rules
    cdef Stream uniforms

    @cython.locals(threshold=double, probability=double)
    cdef bint refuses(self, Py_ssize_t waiting) except -1


@cython.final
cdef class ClassDraw:
    cdef list indices
    cdef Picker picker
    cdef Py_ssize_t only

    cdef Py_ssize_t draw(self) except -1


cdef class Place(Destination):
    cdef readonly str group
    cdef World world
    cdef readonly Census census
    cdef readonly list by_class
    cdef readonly dict by_step
    cdef Py_ssize_t usual_class
    cdef Terms usual_terms
    cdef public double most_room
    cdef public bint is_reference
    cdef readonly Py_ssize_t waiting
    cdef readonly Gate gate

    cpdef double capacity_for(self, Job job) except -1
    cdef bint has_room(self, Job job) except -1
    cdef bint blocks(self, Job job) except -1
    cdef enlist(self, Job job)
    cdef delist(self, Job job)
    cdef Destination receive(self, Job job, Destination origin)
    cdef unblock(self, Job job)
    cdef bint has_server_for(self, Job job) except -1
    cdef withdraw(self, Job job)
    cdef int complete(self, Event event) except -1

    @cython.locals(terms=Terms)
    cdef Terms terms_for(self, Job job)
    cdef Destination drop(self, Job job)
    cdef block(self, Job job, Destination target)
    cdef int start_timer(self, Job job) except -1

    @cython.final
    @cython.locals(balking=Balking)
    cdef bint balks(self, Job job) except -1
    @cython.final
    cdef inline int admit(self, Job job) except -1
    @cython.final
    cdef inline int wait(self, Job job) except -1
    @cython.final
    cdef inline void stop_waiting(self, Job job) noexcept
    @cython.final
    cdef inline int begin(self, Job job) except -1
    @cython.final
    cdef abandon(self, Job job)
    @cython.final
    @cython.locals(becomes=ClassDraw)
    cdef inline bint forward(self, Job job) except -1
    @cython.final
    cdef inline int leave(self, Job job, Destination target) except -1
    @cython.final
    cdef inline int remove(self, Job job) except -1
    @cython.final
    cdef inline int free_place(self) except -1


cdef acquire_units(Job job)

@cython.locals(share=Share, holder=Job)
cdef release_units(Job job)


cdef class Gate(Task):
    cdef Place place
    cdef readonly object blocked

    @cython.locals(job=Job, free=Job)
    cdef int fire(self) except -1


cdef class Patience(Event):
    cdef readonly Job job

    @cython.locals(place=Place)
    cdef int fire(self) except -1
