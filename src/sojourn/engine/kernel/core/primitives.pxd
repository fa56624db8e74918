cimport cython
from libc.limits cimport LLONG_MAX
from libc.math cimport INFINITY, exp, floor, fmod, frexp, ldexp, log, nextafter, pow, sqrt
from libc.string cimport memcpy

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define SOJOURN_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define SOJOURN_PREFETCH(address) ((void)0)
    #endif
    """
    bint unlikely(bint)
    bint rarely "unlikely"(bint)
    void SOJOURN_PREFETCH(void*)


cdef inline size_t either(bint first, size_t a, size_t b) noexcept:
    # Arithmetic, because a branch on the order of two random times is mispredicted half the time.
    return b ^ ((a ^ b) & -<size_t>first)


cdef inline double* pointer_to(double[::1] numbers) except NULL:
    return &numbers[0]


cdef inline double* pointer_past(double* numbers, Py_ssize_t count) noexcept:
    return numbers + count


cdef inline void prefetch(double* numbers, Py_ssize_t index) noexcept:
    SOJOURN_PREFETCH(numbers + index)


cdef inline long long bits_of(double value) noexcept:
    cdef long long bits = 0
    memcpy(&bits, &value, 8)
    return bits


cdef inline double value_of(long long bits) noexcept:
    cdef double value = 0
    memcpy(&value, &bits, 8)
    return value


cdef inline int exponent_of(double value) noexcept:
    cdef int exponent = ((bits_of(value) >> 52) & 2047) - 1022
    if -1022 < exponent < 1025:
        return exponent
    exponent = 0
    frexp(value, &exponent)
    return exponent


cdef inline double power_of_two(int exponent) noexcept:
    if -1022 <= exponent <= 1023:
        return value_of(<long long>(exponent + 1023) << 52)
    return ldexp(1.0, exponent)


cdef inline double spacing_at(double value) noexcept:
    return nextafter(value, INFINITY) - value


cdef inline double floor_of(double value) noexcept:
    return floor(value)


cdef inline double exp_of(double value) noexcept:
    return exp(value)


cdef inline double log_of(double value) noexcept:
    return log(value)


cdef inline double sqrt_of(double value) noexcept:
    return sqrt(value)


cdef inline double power_of(double base, double exponent) noexcept:
    return pow(base, exponent)


cdef inline double remainder_of(double value, double divisor) noexcept:
    return fmod(value, divisor)


cdef class KernelEvent:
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

    cdef int insert(self, KernelEvent event, double time) except -1
    cdef void extract(self, KernelEvent event) noexcept
    cdef void fill_top(self) noexcept

    cdef inline void empty(self) noexcept:
        self.size = 0
        self.vacant = False

    cdef inline KernelEvent at(self, Py_ssize_t position):
        if self.vacant:
            self.fill_top()
        return <KernelEvent>self.slots[position].event

    cdef inline void remove(self, KernelEvent event) noexcept:
        if event.position == self.size - 1 and not self.vacant:
            event.position = -1
            self.size -= 1
        else:
            self.extract(event)

    cdef inline int push(self, KernelEvent event, double time) except -1:
        if self.size or not self.capacity:
            return self.insert(event, time)
        self.slots[0].time = event.time = time
        self.slots[0].order = event.order
        self.slots[0].event = <void*>event
        event.position = 0
        self.size = 1
        return 0

    cdef inline double top_time(self) noexcept:
        if self.vacant:
            self.fill_top()
        return self.slots[0].time

    cdef inline KernelEvent pop(self):
        if self.vacant:
            self.fill_top()
        self.size -= 1
        self.vacant = self.size > 0
        (<KernelEvent>self.slots[0].event).position = -1
        return <KernelEvent>self.slots[0].event


cdef struct Entry:
    long long key  # the bits of a time, which order as the time does and compare sooner
    void* event


@cython.final
cdef class Calendar:
    cdef Entry* tree
    cdef size_t* free
    cdef size_t leaves
    cdef size_t taken
    cdef readonly Py_ssize_t size

    cdef int grow(self) except -1
    cdef void empty(self) noexcept

    cdef inline void replay(self, size_t node, long long key, void* event) noexcept:
        cdef Entry* tree = self.tree
        cdef long long rival_key, bar
        cdef void* rival
        while True:  # there are at least two leaves
            tree[node].key, tree[node].event = key, event
            rival_key, rival = tree[node ^ 1].key, tree[node ^ 1].event
            bar = key
            if unlikely(rival_key == key):
                bar += (<KernelEvent>rival).order < (<KernelEvent>event).order
            event = <void*>either(rival_key < bar, <size_t>rival, <size_t>event)
            key = min(key, rival_key)
            node >>= 1
            if node == 1:
                break
        tree[1].key, tree[1].event = key, event

    cdef inline void clear(self, size_t leaf) noexcept:
        self.free[self.leaves - self.size - 1] = leaf
        self.replay(leaf, bits_of(INFINITY) + leaf, NULL)

    cdef inline void tidy(self) noexcept:
        if self.taken:
            self.clear(self.taken)
            self.taken = 0

    cdef inline int push(self, KernelEvent event, double time) except -1:
        cdef size_t leaf = self.taken
        if not leaf:
            if unlikely(<size_t>self.size == self.leaves):
                self.grow()
            leaf = self.free[self.leaves - self.size - 1]
        self.taken = 0
        self.size += 1
        event.time = time
        event.position = leaf
        self.replay(leaf, bits_of(time) & LLONG_MAX, <void*>event)
        return 0

    cdef inline void remove(self, KernelEvent event) noexcept:
        self.tidy()
        self.taken = event.position
        self.size -= 1
        event.position = -1

    cdef inline double top_time(self) noexcept:
        self.tidy()
        return value_of(min(self.tree[1].key, bits_of(INFINITY)))

    cdef inline long long top_order(self) noexcept:
        return (<KernelEvent>self.tree[1].event).order

    cdef inline int fire_top(self) except -1:
        cdef void* event = self.tree[1].event
        self.taken = (<KernelEvent>event).position
        self.size -= 1
        (<KernelEvent>event).position = -1
        return (<KernelEvent>event).fire()


@cython.final
cdef class LinkedList:
    cdef void* front
    cdef void* back
    cdef readonly Py_ssize_t size

    cdef inline void empty(self) noexcept:
        self.size = 0

    cdef inline KernelEvent first(self):
        return <KernelEvent>self.front

    cdef inline KernelEvent last(self):
        return <KernelEvent>self.back

    cdef inline long long first_order(self) noexcept:
        return (<KernelEvent>self.front).order

    cdef inline void push(self, KernelEvent event) noexcept:
        event.before = self.back
        if self.size:
            (<KernelEvent>self.back).after = <void*>event
        else:
            self.front = <void*>event
        self.back = <void*>event
        self.size += 1

    cdef inline void push_front(self, KernelEvent event) noexcept:
        event.after = self.front
        if self.size:
            (<KernelEvent>self.front).before = <void*>event
        else:
            self.back = <void*>event
        self.front = <void*>event
        self.size += 1

    cdef inline void* take(self) noexcept:
        cdef void* event = self.front
        self.front = (<KernelEvent>event).after
        self.size -= 1
        return event

    cdef inline KernelEvent pop(self):
        return <KernelEvent>self.take()

    cdef inline int fire_first(self) except -1:
        cdef void* event = self.take()
        return (<KernelEvent>event).fire()

    cdef inline void remove(self, KernelEvent event) noexcept:
        # The links at the two ends are stale, and never followed.
        if <void*>event == self.front:
            self.front = event.after
        elif <void*>event == self.back:
            self.back = event.before
        else:
            (<KernelEvent>event.before).after = event.after
            (<KernelEvent>event.after).before = event.before
        self.size -= 1


@cython.final
cdef class Bins:
    cdef int* unsorted
    cdef int waiting, room
    cdef double zeros
    cdef double* weights
    cdef Py_ssize_t first
    cdef Py_ssize_t length

    cdef int grow(self, Py_ssize_t index) except -1
    cdef int make_room(self) except -1
    cdef int sort_in(self) except -1

    cdef inline int add(self, Py_ssize_t index, double weight) except -1:
        if unlikely(<size_t>(index - self.first) >= <size_t>self.length):
            self.grow(index)
        self.weights[index - self.first] += weight
        return 0

    cdef inline int count(self, double value) except -1:
        if unlikely(not value > 0):
            self.zeros += 1.0
        else:
            if unlikely(self.waiting == self.room):
                self.make_room()
            self.waiting += 1
            self.unsorted[self.waiting - 1] = bits_of(value) >> 44
        return 0
