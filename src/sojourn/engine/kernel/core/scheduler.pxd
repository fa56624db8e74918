from sojourn.engine.kernel.core.primitives cimport Calendar, LinkedList, KernelEvent, Heap


cdef class Task(KernelEvent):
    cdef bint queued

    cdef int fire(self) except -1
    cdef int run(self) except -1


cdef class Scheduler:
    cdef readonly double now
    cdef readonly Calendar calendar
    cdef readonly LinkedList transit
    cdef readonly Py_ssize_t background
    cdef readonly long long events
    cdef bint recording, unsettled, has_tasks
    cdef object recorder
    cdef LinkedList unblocking, dispatching
    cdef readonly Heap postponed
    cdef Heap before_starts, after_starts
    cdef Py_ssize_t reactions
    cdef double levels_set_at
    cdef public Signal each_event
    cdef long long arrival_order, patience_order, departure_order, admission_order
    cdef readonly list timed_rules

    cdef int record(self, str kind, place, job, server, detail) except -1
    cdef inline void send(self, KernelEvent arrival) noexcept
    cdef inline void cancel(self, KernelEvent event) noexcept
    cdef int schedule_background(self, KernelEvent event, double time) except -1
    cdef inline void wake(self, Task task, LinkedList tasks) noexcept
    cdef inline int postpone(self, Task task) except -1
    cdef inline bint jobs_may_come(self) noexcept
    cdef inline bint is_quiet(self) noexcept
    cpdef double next_time(self) noexcept
    cdef inline bint arrival_is_next(self, double top_time) noexcept
    cdef inline bint has_job_events(self) noexcept
    cdef advance(self, long long count, double barrier)
    cdef int settle(self) except -1
    cdef inline bint timetables_are_due(self) noexcept
    cdef int set_levels(self) except -1
    cdef bint starts_follow(self) noexcept


cdef double on_tick(double time) noexcept
