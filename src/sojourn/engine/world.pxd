cimport cython

from .agenda cimport Agenda
from .jobs cimport Destination, Job, JobClass
from .pools cimport Share
from .primitives cimport Chain
from .tallies cimport JobTally


@cython.final
cdef class World(Agenda):
    cdef readonly Py_ssize_t max_jobs
    cdef readonly list classes, jobs
    cdef readonly Chain spare
    cdef readonly long long numbered, ended, tickets
    cdef Py_ssize_t nesting
    cdef bint open_to_view
    cdef JobTally unmeasured

    @cython.locals(job=Job)
    cdef Job new_job(self, Py_ssize_t class_index)
    @cython.locals(job_class=JobClass)
    cdef int enter(self, Job job, bint can_leave) except -1
    cdef int end_cycle(self, Job job) except -1
    @cython.locals(hops=Py_ssize_t)
    cdef int deliver(self, Job job, Destination target, Destination origin) except -1
    cdef int finish(self, Job job, bint lost) except -1
    @cython.locals(share=Share)
    cdef int recycle(self, Job job) except -1


cdef class Exit(Destination):
    cdef World world
    cdef bint lost

    cdef Destination receive(self, Job job, Destination origin)
