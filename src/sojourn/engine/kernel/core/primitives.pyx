"""The compiled twin of primitives.py, which says what each class does.

The containers here borrow their events, to save reference counting on the hottest path. So every
event must also be owned elsewhere for as long as the replication lasts: jobs by the system, servers
by their team, timers by their owner.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.string cimport memcpy, memset

import numpy as np


cdef class KernelEvent:
    def __cinit__(self):
        self.position = -1

    cdef int fire(self) except -1:
        raise NotImplementedError


cdef void* resized(void* memory, size_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef inline bint precedes(Slot* a, Slot* b) noexcept:
    return (a.time < b.time) | ((a.time == b.time) & (a.order < b.order))


cdef inline void place(Slot* slots, Py_ssize_t position, Slot* slot) noexcept:
    slots[position] = slot[0]
    (<KernelEvent>slot.event).position = position


cdef inline void rise(Slot* slots, Py_ssize_t position, Slot slot) noexcept:
    cdef Py_ssize_t parent
    while position > 0:
        parent = (position - 1) >> 1
        if not precedes(&slot, &slots[parent]):
            break
        place(slots, position, &slots[parent])
        position = parent
    place(slots, position, &slot)


cdef inline void sink(Slot* slots, Py_ssize_t size, Py_ssize_t position, Slot slot) noexcept:
    cdef Py_ssize_t child = 2 * position + 1
    while child < size:
        if child + 1 < size:
            child += precedes(&slots[child + 1], &slots[child])
        if not precedes(&slots[child], &slot):
            break
        place(slots, position, &slots[child])
        position = child
        child = 2 * position + 1
    place(slots, position, &slot)


@cython.final
cdef class Heap:
    # A pop leaves the top slot vacant, because the handler usually pushes at once and can then fill
    # it in one pass.

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef int insert(self, KernelEvent event, double time) except -1:
        cdef Slot slot
        event.time = time
        slot.time = time
        slot.order = event.order
        slot.event = <void*>event
        if self.vacant:
            self.vacant = False
            self.size += 1
            sink(self.slots, self.size, 0, slot)
            return 0
        if self.size == self.capacity:
            self.slots = <Slot*>resized(self.slots, (2 * self.capacity + 1) * sizeof(Slot))
            self.capacity = 2 * self.capacity + 1
        self.size += 1
        rise(self.slots, self.size - 1, slot)
        return 0

    cdef void fill_top(self) noexcept:
        self.vacant = False
        sink(self.slots, self.size, 0, self.slots[self.size])

    cdef void extract(self, KernelEvent event) noexcept:
        if self.vacant:
            self.fill_top()
        cdef Py_ssize_t position = event.position
        event.position = -1
        self.size -= 1
        if position == self.size:
            return
        if position > 0 and precedes(&self.slots[self.size], &self.slots[(position - 1) >> 1]):
            rise(self.slots, position, self.slots[self.size])
        else:
            sink(self.slots, self.size, position, self.slots[self.size])

    def events(self):
        # Looking must not fill the top: that would rearrange the heap, and change what a random
        # pick finds.
        slots = self.slots + self.vacant
        return [<KernelEvent>slots[position].event for position in range(self.size)]


@cython.final
cdef class Calendar:
    # A tournament: each event has a leaf, and each node above holds the earlier of its two
    # children. A change replays one path, which is known in advance, so nothing waits on a
    # comparison. An empty leaf holds a key past infinity. The leaf last emptied is left as `taken`,
    # because a push usually follows and one replay then does for both.

    def __cinit__(self):
        self.grow()

    def __dealloc__(self):
        PyMem_Free(self.tree)
        PyMem_Free(self.free)

    cdef int grow(self) except -1:
        cdef size_t leaves = 2 * self.leaves or 2
        cdef KernelEvent event
        events = self.events()
        self.tree = <Entry*>resized(self.tree, 2 * leaves * sizeof(Entry))
        self.free = <size_t*>resized(self.free, leaves * sizeof(size_t))
        self.leaves = leaves
        self.empty()
        for event in events:
            self.push(event, event.time)
        return 0

    cdef void empty(self) noexcept:
        cdef size_t leaf, leaves = self.leaves
        self.size = self.taken = 0
        for leaf in range(leaves):
            self.free[leaf] = 2 * leaves - 1 - leaf
            self.tree[leaves + leaf] = Entry(bits_of(INFINITY) + leaves + leaf, NULL)
        for leaf in reversed(range(1, leaves)):
            self.tree[leaf] = self.tree[2 * leaf]

    def events(self):
        self.tidy()
        return [
            <KernelEvent>entry.event
            for entry in self.tree[self.leaves : 2 * self.leaves]
            if entry.event != NULL
        ]

    def top(self):
        self.tidy()
        return <KernelEvent>self.tree[1].event if self.size else None


@cython.final
cdef class LinkedList:
    def events(self):
        cdef void* event = self.front
        found = []
        for _ in range(self.size):
            found.append(<KernelEvent>event)
            event = (<KernelEvent>event).after
        return found


@cython.final
cdef class Bins:
    def __dealloc__(self):
        PyMem_Free(self.unsorted)
        PyMem_Free(self.weights)

    def empty(self):
        self.waiting = 0
        self.zeros = 0
        if self.length:
            memset(self.weights, 0, self.length * sizeof(double))

    cdef int grow(self, Py_ssize_t index) except -1:
        cdef Py_ssize_t margin = 32 + self.length // 4
        cdef Py_ssize_t first = max(index - margin, 0), end = index + margin
        if self.length and index >= self.first:
            first = self.first
        elif self.length:
            end = self.first + self.length
        cdef double* weights = <double*>resized(NULL, (end - first) * sizeof(double))
        memset(weights, 0, (end - first) * sizeof(double))
        if self.length:
            memcpy(weights + self.first - first, self.weights, self.length * sizeof(double))
        PyMem_Free(self.weights)
        self.weights, self.first, self.length = weights, first, end - first
        return 0

    cdef int make_room(self) except -1:
        if self.room >= 2048:
            return self.sort_in()
        self.unsorted = <int*>resized(self.unsorted, (4 * self.room or 32) * sizeof(int))
        self.room = 4 * self.room or 32
        return 0

    cdef int sort_in(self) except -1:
        # The bins are too many to stay in the cache, so values are noted and then counted together.
        if not self.waiting:
            return 0
        cdef int* unsorted = self.unsorted
        cdef int place, low = unsorted[0], high = unsorted[0]
        for place in range(self.waiting):
            low, high = min(low, unsorted[place]), max(high, unsorted[place])
        self.add(low, 0.0)
        self.add(high, 0.0)
        for place in range(self.waiting):
            self.weights[unsorted[place] - self.first] += 1.0
        self.waiting = 0
        return 0

    def filled(self):
        self.sort_in()
        cdef Py_ssize_t offset, used = self.zeros > 0
        for offset in range(self.length):
            used += self.weights[offset] > 0
        indices, weights = np.empty(used, np.int32), np.empty(used)
        cdef int[::1] index_view = indices
        cdef double[::1] weight_view = weights
        used = self.zeros > 0
        if used:
            index_view[0], weight_view[0] = 0, self.zeros
        for offset in range(self.length):
            if self.weights[offset] > 0:
                index_view[used], weight_view[used] = self.first + offset, self.weights[offset]
                used += 1
        return indices, weights
