"""Erlang C, written apart from Sojourn's own theory so that it can check it."""

import math


def service_level(servers, rate, service, target):
    """The share of jobs in an M/M/c queue that start within `target`."""
    load = rate * service
    if servers <= load:
        return 0.0
    blocked = 1.0
    for server in range(1, servers + 1):
        blocked = load * blocked / (server + load * blocked)
    waits = blocked / (1 - load / servers * (1 - blocked))
    return 1 - waits * math.exp(-(servers - load) * target / service)


def servers_needed(rate, service, target, level):
    servers = 1
    while service_level(servers, rate, service, target) < level:
        servers += 1
    return servers
