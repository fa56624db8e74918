cimport cython

from sojourn.engine.kernel.core.buffers cimport Buffer
from sojourn.engine.kernel.core.tallies cimport Census, Meter, MeterReading
from sojourn.engine.kernel.runs.table cimport TallyTable


@cython.final
cdef class Window:
    cdef list meters
    cdef readonly list marks
    cdef readonly double warmup, end, last_time
    cdef double past_end, every, barrier
    cdef readonly bint is_closed
    cdef bint has_aftermath

    cdef double boundary(self, Py_ssize_t number) noexcept
    @cython.locals(meter=Meter)
    cdef list read(self, double time, bint in_later_period)
    cdef check_periods(self, double time)
    @cython.locals(meter=Meter)
    cdef cross(self, double time)
    @cython.locals(census=Census, period=Py_ssize_t)
    cdef write(self, TallyTable table, double end, bint has_emptied)
    cdef list marks_until(self, double end)
    @cython.locals(meter=Meter, index=Py_ssize_t)
    cdef write_period(self, Buffer cells, Py_ssize_t period, list before, list after)
