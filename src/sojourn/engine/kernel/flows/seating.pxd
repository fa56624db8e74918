from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.places cimport Place


cdef int seat_at(Place station, Job job) except -1
