cimport cython

from sojourn.engine.kernel.core.streams cimport RandomStream


@cython.final
cdef class Balking:
    cdef tuple rules
    cdef RandomStream uniforms

    @cython.locals(threshold=double, probability=double)
    cdef bint refuses(self, Py_ssize_t waiting) except -1


@cython.final
cdef class ClassDraw:
    cdef list indices
    cdef RandomStream picker
    cdef Py_ssize_t only

    cdef inline Py_ssize_t draw(self) except -1
