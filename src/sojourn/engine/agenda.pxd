cimport cython

from .primitives cimport Chain, Event, Heap


cdef class Task(Event):
    cdef bint queued


cdef class Agenda:
    cdef readonly double now
    cdef readonly Heap calendar
    cdef readonly Chain transit
    cdef readonly Py_ssize_t background
    cdef readonly long long events
    cdef bint recording
    cdef object recorder
    cdef Chain unblocking, dispatching
    cdef long long arrival_order, patience_order, departure_order

    cdef int record(self, str kind, place, job, server, detail) except -1
    @cython.final
    cdef inline void send(self, Event arrival) noexcept
    @cython.final
    cdef inline void cancel(self, Event event) noexcept
    @cython.final
    cdef schedule_background(self, Event event, double time)
    @cython.final
    cdef void wake(self, Task task, Chain tasks) noexcept
    cpdef double next_time(self) noexcept
    @cython.final
    cdef inline bint arrival_is_next(self) noexcept
    @cython.final
    cdef inline bint has_job_events(self) noexcept
    @cython.final
    cdef advance(self, long long count, double barrier)
    @cython.final
    @cython.locals(task=Task)
    cdef settle(self)
