cimport cython


@cython.final
cdef class Stream:
    cdef readonly object given
    cdef object randomness, replication, dice
    cdef bint is_time, ends
    cdef const double[::1] block
    cdef Py_ssize_t position, usable, length, growth
    cdef double scale, shift

    cdef double next(self) except? -2
    cdef Py_ssize_t below(self, Py_ssize_t count) except -1
    cdef bint refill(self) except -1
    @cython.locals(usable=Py_ssize_t)
    cdef draw_block(self)


@cython.final
cdef class Picker:
    cdef list bounds
    cdef Stream uniforms

    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t, bound=double)
    cdef Py_ssize_t pick(self) except -1
