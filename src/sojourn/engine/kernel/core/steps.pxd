cimport cython


@cython.final
cdef class Steps:
    cdef list values, step_ends
    cdef double period, cycle_start
    cdef readonly double value, ends
    cdef bint repeats
    cdef Py_ssize_t index

    cdef advance(self)
    cdef skip_periods(self, double count)
