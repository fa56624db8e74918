cimport cython


@cython.final
cdef class Stream:
    cdef double* block
    cdef Py_ssize_t position, usable, length, growth
    cdef readonly object given
    cdef object randomness, replication, dice, array
    cdef bint ends
    cdef double scale
    cdef readonly double longest

    cdef inline double next(self) except? -2
    cdef inline Py_ssize_t below(self, Py_ssize_t count) except -1
    cdef bint refill(self) except -1
    @cython.locals(usable=Py_ssize_t)
    cdef draw_block(self)
    @cython.locals(index=Py_ssize_t)
    cdef void to_grid(self, double* block, Py_ssize_t count, double scale, double shift) noexcept


@cython.final
cdef class Picker:
    cdef double* bounds
    cdef Py_ssize_t count
    cdef Stream uniforms
    cdef object array

    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t, index=Py_ssize_t, place=Py_ssize_t)
    cdef inline Py_ssize_t pick(self) except -1
