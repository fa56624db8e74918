cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer
from sojourn.engine.kernel.core.primitives cimport Bins


@cython.final
cdef class TallyTable:
    cdef Py_ssize_t most_cells
    cdef readonly Buffer cells, aftermaths
    cdef readonly list indices, periods, unreached, times
    cdef readonly dict open_stretches
    cdef readonly long long events
    cdef readonly bint is_full

    @cython.locals(bins=Bins)
    cdef add_stretch(self, Bins histogram, Py_ssize_t jobs, double length)
