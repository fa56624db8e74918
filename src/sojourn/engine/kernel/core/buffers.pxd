cimport cython


@cython.final
cdef class Buffer:
    cdef double* numbers
    cdef Py_ssize_t room
    cdef readonly Py_ssize_t size
    cdef object array

    cdef use(self, array)
    cdef inline int add(self, double value) except -1
