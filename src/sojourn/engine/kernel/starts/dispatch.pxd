cimport cython

from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.core.primitives cimport KernelEvent, LinkedList
from sojourn.engine.kernel.core.scheduler cimport Task
from sojourn.engine.kernel.core.system cimport SystemState
from sojourn.engine.kernel.nodes.pools cimport Claim
from sojourn.engine.kernel.starts.matchers cimport Matcher
from sojourn.engine.kernel.starts.precedence cimport Precedence, Standing
from sojourn.engine.kernel.stations.servers cimport ServerState
from sojourn.engine.kernel.stations.stations cimport StationNode


cdef class UnitRequest(KernelEvent):
    cdef readonly Claim claim
    cdef readonly Standing standing
    cdef readonly bint is_waiting

    cdef int ask(self) except -1
    cdef int cancel(self) except -1
    cdef int grant(self, Claim units) except -1


@cython.final
cdef class RequestLine:
    cdef Claim claim
    cdef double priority
    cdef LinkedList requests

    cdef UnitRequest first(self)


cdef class Dispatcher(Task):
    cdef SystemState scheduler
    cdef list matchers, turn_takers, request_lines
    cdef readonly list repaired
    cdef readonly bint waits
    cdef public Precedence precedence
    cdef readonly dict requests
    cdef Standing rival

    cdef inline int call(self) except -1
    @cython.locals(
        matcher=Matcher, best=Matcher, station=StationNode, index=Py_ssize_t, has_others=bint
    )
    cdef int run(self) except -1
    @cython.locals(server=ServerState, each=ServerState, request=UnitRequest)
    cdef bint serves_other(self, Job job) except -1
    @cython.locals(station=StationNode)
    cdef int resume(self, ServerState server) except -1
    @cython.locals(line=RequestLine)
    cdef int add(self, UnitRequest request) except -1
    @cython.locals(line=RequestLine)
    cdef int remove(self, UnitRequest request) except -1
    @cython.locals(line=RequestLine, first=UnitRequest, request=UnitRequest)
    cdef UnitRequest first_request(self)
    cdef int grant(self, UnitRequest request) except -1
    @cython.locals(request=UnitRequest)
    cpdef take_over(self, Dispatcher other)


cdef bint goes_first(Job job, Job rival) noexcept
