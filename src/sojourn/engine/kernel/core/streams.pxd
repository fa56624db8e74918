cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer

cpdef double rounder(double largest) noexcept
cpdef double to_ticks(double time, double scale) noexcept


cdef class BlockSource:
    cdef public Py_ssize_t position
    cdef readonly dict first_blocks


cdef class Tap:
    cdef int note(self, double value) except -1


@cython.final
cdef class RandomStream:
    cdef double upcoming
    cdef double* block
    cdef Py_ssize_t position, limit, usable, length
    cdef public Tap tap
    cdef readonly object given
    cdef BlockSource source
    cdef object later_blocks, array
    cdef Buffer thresholds
    cdef bint ends
    cdef readonly double scale
    cdef public double lowest
    cdef readonly double longest

    cdef inline double next(self) except? -2
    cdef inline Py_ssize_t below(self, Py_ssize_t count) except -1
    cdef inline Py_ssize_t pick(self) except -1
    cdef double next_slowly(self) except? -2
    @cython.locals(blocks=Buffer, length=Py_ssize_t)
    cdef bint take_first_block(self) except -1
    cdef draw_block(self)
    @cython.locals(usable=Py_ssize_t)
    cdef void convert_block(self) noexcept


@cython.locals(index=Py_ssize_t)
cdef void to_grid(double* block, Py_ssize_t count, double scale, double shift) noexcept

@cython.locals(
    place=Py_ssize_t, low=Py_ssize_t, left=Py_ssize_t, half=Py_ssize_t,
    first=double, second=double, third=double,
)
cdef void to_indices(
    double* block, Py_ssize_t count, double* thresholds, Py_ssize_t choices
) noexcept
