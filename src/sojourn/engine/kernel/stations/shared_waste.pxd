cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.nodes.timeouts cimport ServiceSpell


cdef bint may_time_out(Job job) noexcept
@cython.locals(spell=ServiceSpell)
cdef int begin_spell(SharedStation station, Job job, double time, double reading) except -1
@cython.locals(spell=ServiceSpell)
cdef int end_spell(Job job, double time, double reading) except -1
@cython.locals(
    starts=list, first=Py_ssize_t, index=Py_ssize_t, job=Job, time=double, reading=double
)
cdef int cut_spells(SharedStation station) except -1
