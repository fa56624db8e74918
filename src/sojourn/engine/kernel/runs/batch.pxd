cimport cython

from sojourn.engine.kernel.core.streams cimport BlockSource
from sojourn.engine.kernel.runs.loop cimport EventLoop
from sojourn.engine.kernel.runs.snapshot cimport Snapshot
from sojourn.engine.kernel.runs.table cimport TallyTable


@cython.final
cdef class BatchLoop:
    cdef EventLoop loop
    cdef Snapshot snapshot
    cdef BlockSource source
    cdef list indices, slots
    cdef bint is_steady_state
    cdef readonly Py_ssize_t done

    @cython.locals(events=cython.longlong)
    cpdef run(self, TallyTable table, poll)
