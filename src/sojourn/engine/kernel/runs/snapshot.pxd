cimport cython

from sojourn.engine.kernel.core.primitives cimport Calendar, Heap, KernelEvent, LinkedList


@cython.final
cdef class SavedFields:
    cdef Py_ssize_t kind
    cdef object original, twin


@cython.final
cdef class Snapshot:
    cdef list compiled, lists, dicts, deques, arrays, lines, heaps, calendars, members
    cdef dict kinds

    cdef save(self, item)
    @cython.locals(
        line=LinkedList, heap=Heap, calendar=Calendar, fields=SavedFields, entries=dict, items=list
    )
    cpdef restore(self)
    @cython.locals(line=LinkedList, heap=Heap, calendar=Calendar)
    cdef put_back(self, holder, KernelEvent event)


@cython.locals(index=Py_ssize_t)
cdef bint holds_the_same(list items, list others) noexcept
