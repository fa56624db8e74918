cimport cython
from libc.string cimport memcpy


cdef class Event:
    cdef public double time
    cdef public long long order
    cdef readonly Py_ssize_t position
    cdef void* before
    cdef void* after

    cdef int fire(self) except -1


cdef struct Slot:
    double time
    long long order
    void* event


@cython.final
cdef class Heap:
    cdef Slot* slots
    cdef Py_ssize_t capacity
    cdef readonly Py_ssize_t size
    cdef bint vacant

    cdef int insert(self, Event event, double time) except -1
    cdef void extract(self, Event event) noexcept
    cdef void fill_top(self) noexcept

    cdef inline Event at(self, Py_ssize_t position):
        if self.vacant:
            self.fill_top()
        return <Event>self.slots[position].event

    cdef inline void remove(self, Event event) noexcept:
        if self.size == 1 and not self.vacant:
            event.position = -1
            self.size = 0
        else:
            self.extract(event)

    cdef inline int push(self, Event event, double time) except -1:
        # With one other event, as at a lone server, the pair is put in order without a branch to mispredict.
        cdef Slot other
        cdef Py_ssize_t position
        if not (self.vacant and self.size == 1):
            return self.insert(event, time)
        other = self.slots[1]
        position = (other.time < time) | ((other.time == time) & (other.order < event.order))
        self.slots[1 - position] = other
        (<Event>other.event).position = 1 - position
        self.slots[position].time = event.time = time
        self.slots[position].order = event.order
        self.slots[position].event = <void*>event
        event.position = position
        self.size = 2
        self.vacant = False
        return 0

    cdef inline double top_time(self) noexcept:
        if self.vacant:
            self.fill_top()
        return self.slots[0].time

    cdef inline long long top_order(self) noexcept:
        if self.vacant:
            self.fill_top()
        return self.slots[0].order

    cdef inline void* take(self) noexcept:
        if self.vacant:
            self.fill_top()
        self.size -= 1
        self.vacant = self.size > 0
        (<Event>self.slots[0].event).position = -1
        return self.slots[0].event

    cdef inline Event pop(self):
        return <Event>self.take()

    cdef inline int fire_top(self) except -1:
        cdef void* event = self.take()
        return (<Event>event).fire()


@cython.final
cdef class Chain:
    cdef void* front
    cdef void* back
    cdef readonly Py_ssize_t size

    cdef inline Event first(self):
        return <Event>self.front

    cdef inline long long first_order(self) noexcept:
        return (<Event>self.front).order

    cdef inline void push(self, Event event) noexcept:
        event.before = self.back
        if self.size:
            (<Event>self.back).after = <void*>event
        else:
            self.front = <void*>event
        self.back = <void*>event
        self.size += 1

    cdef inline void push_front(self, Event event) noexcept:
        event.after = self.front
        if self.size:
            (<Event>self.front).before = <void*>event
        else:
            self.back = <void*>event
        self.front = <void*>event
        self.size += 1

    cdef inline void* take(self) noexcept:
        cdef void* event = self.front
        self.front = (<Event>event).after
        self.size -= 1
        return event

    cdef inline Event pop(self):
        return <Event>self.take()

    cdef inline int fire_first(self) except -1:
        cdef void* event = self.take()
        return (<Event>event).fire()

    cdef inline void remove(self, Event event) noexcept:
        # The links at the two ends are stale, and never followed.
        if <void*>event == self.front:
            self.front = event.after
        elif <void*>event == self.back:
            self.back = event.before
        else:
            (<Event>event.before).after = event.after
            (<Event>event.after).before = event.before
        self.size -= 1


@cython.final
cdef class Bins:
    cdef double* weights
    cdef Py_ssize_t first
    cdef Py_ssize_t length
    cdef double zeros

    cdef int grow(self, Py_ssize_t index) except -1

    cdef inline int add(self, Py_ssize_t index, double weight) except -1:
        if <size_t>(index - self.first) >= <size_t>self.length:
            self.grow(index)
        self.weights[index - self.first] += weight
        return 0

    cdef inline int count(self, double value) except -1:
        cdef long long bits = 0
        if value > 0:
            memcpy(&bits, &value, 8)
            return self.add(bits >> 44, 1.0)
        self.zeros += 1.0
        return 0
