cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.pools cimport Share


cdef acquire_units(Job job)

@cython.locals(share=Share, holder=Job)
cdef release_units(Job job)
