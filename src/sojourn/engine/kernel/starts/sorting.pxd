cimport cython


@cython.final
cdef class LaneSorter:
    cdef list lanes
    cdef object make_lane
    cdef dict in_use, spare

    @cython.locals(lane=Lane, spare=list)
    cdef Lane lane_at(self, Lane template, Job job)
    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef Py_ssize_t first_below(self, double priority) except -1
    @cython.locals(index=Py_ssize_t)
    cdef int note_removal(self, Lane lane, Job job) except -1
