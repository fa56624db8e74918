cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.streams cimport RandomStream
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.core.tallies cimport Account
from sojourn.engine.kernel.nodes.entries cimport InitialJobs
from sojourn.engine.kernel.nodes.places cimport Place
from sojourn.engine.kernel.nodes.pools cimport Pool
from sojourn.engine.kernel.nodes.sources cimport SourceNode
from sojourn.engine.kernel.runs.table cimport TallyTable
from sojourn.engine.kernel.runs.window cimport Window
from sojourn.engine.kernel.stations.servers cimport TeamState


@cython.final
cdef class Quota:
    cdef list accounts
    cdef bint of_departures
    cdef double count, before

    @cython.locals(account=Account)
    cdef double reached(self) except? -1


@cython.final
cdef class EventLoop:
    cdef SystemState system
    cdef public Window window
    cdef readonly object watchdog
    cdef readonly list places, pools, streams, teams, initial, sources, quotas
    cdef bint is_open
    cdef public bint is_cut
    cdef long long next_check, jobless_events

    @cython.locals(team=TeamState, jobs=InitialJobs, source=SourceNode)
    cpdef start(self)
    @cython.locals(quota=Quota)
    cdef cross(self, double time)
    cpdef bint is_over(self) except -1
    cdef bint has_work(self, double time) noexcept
    @cython.locals(place=Place)
    cdef bint has_waiting_jobs(self) except -1
    cdef bint awaits_jobs(self) except -1
    cpdef step(self, long long count, double pause, poll)
    @cython.locals(quota=Quota)
    cdef check_quotas(self)
    cpdef run(self, double pause, poll)
    @cython.locals(place=Place, pool=Pool, may_be_stuck=bint)
    cpdef check_for_deadlock(self)
    @cython.locals(quota=Quota)
    cdef double progress(self) except? -1
    @cython.locals(stream=RandomStream, rule=RuleEvaluator, shortest=double, is_complete=bint)
    cpdef write(self, TallyTable table, index, double paused_at)


cdef bint is_measured(Job job) noexcept
