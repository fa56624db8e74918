cimport cython

from sojourn.engine.kernel.core.scheduler cimport Task
from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.lanes cimport Lane
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class DeferredBalking(Task):
    cdef StationNode station
    cdef readonly dict jobs

    cdef int add(self, Job job) except -1
    cdef int forget(self, Job job) except -1
    cdef int admit(self, Job job) except -1
    @cython.locals(job=Job, lane=Lane, refuses=bint)
    cdef int run(self) except -1
