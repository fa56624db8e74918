from sojourn.engine.kernel.core.jobs cimport Job
from sojourn.engine.kernel.stations.servers cimport ServerState


cpdef str letters(Py_ssize_t number)
cpdef str server_name(ServerState server)
cpdef str job_label(Job job)
