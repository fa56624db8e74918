cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport Heap
from sojourn.engine.kernel.core.scheduler cimport Task


cdef class SharedQueue(Task):
    cdef SharedStation station
    cdef readonly Heap heap
    cdef list undecided

    cdef inline Py_ssize_t size(self) noexcept
    cdef inline bint must_wait(self) noexcept
    cdef int add(self, Job job) except -1
    cdef int add_undecided(self, Job job) except -1
    cdef int count_undecided(self, Py_ssize_t change) except -1
    cdef int call(self) except -1
    @cython.locals(job=Job)
    cdef int start_all(self) except -1
    @cython.locals(job=Job, undecided=list)
    cdef int run(self) except -1
