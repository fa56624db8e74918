cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.servers cimport ServerState
from sojourn.engine.kernel.stations.stations cimport StationNode


@cython.locals(job=Job)
cdef int link_timers(Job leader, ServerState server) except -1

cdef bint is_working(ServerState server) noexcept

@cython.locals(count=Py_ssize_t)
cdef double share_of_each(Job leader) noexcept

@cython.locals(job=Job, now=double, share=double)
cdef int count_orphans(ServerState server, double sign) except -1

cdef int open_spell(ServerState server) except -1

@cython.locals(job=Job, amount=double)
cdef int close_spell(ServerState server) except -1

@cython.locals(server=ServerState)
cdef int orphan_at(Job job) except -1

@cython.locals(rest=Job)
cdef Job without(Job leader, Job job, ServerState server)

@cython.locals(job=Job, leaving=list)
cdef int displace_from(ServerState server, str cause) except -1

@cython.locals(server=ServerState)
cdef int evict_from(StationNode station, Job job) except -1

@cython.locals(leader=Job, was_ahead=bint)
cdef int take_from_queue(StationNode station, Job job) except -1

cdef int take_from_batch(ServerState server, Job job) except -1

@cython.locals(job=Job, was_working=bint)
cdef int stop_server(StationNode station, ServerState server) except -1
