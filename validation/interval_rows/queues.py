"""Ordinary queues, and those with long-tailed times."""

import numpy as np
from interval_rows.case import Case, by_reference, desk, solved
from scipy import linalg, optimize, stats

from sojourn import Network, Source, Station, exponential, lognormal, pareto


def single_server(title, load, **keys):
    target = 1 / (1 - load)
    truths = {
        "Desk.wait": load / (1 - load),
        "Desk.service_level": 1 - load * np.exp(-(1 - load) * target),
        "Desk.response_p95": np.log(20) / (1 - load),
    }
    return Case(title, desk(load, target_wait=target, **keys), truths)


def general_service(title, load, service, law):
    """The wait is a geometric sum of residual service times, here convolved on a fine grid.

    `law` has a mean of 1.
    """
    step = 0.002
    grid = np.arange(2**20) * step
    residual = law.sf(grid) * step
    residual[0] /= 2
    wait = np.fft.irfft((1 - load) / (1 - load * np.fft.rfft(residual / residual.sum()))).cumsum()
    truths = {
        "Desk.wait": load * law.moment(2) / (2 * (1 - load)),
        "Desk.service_level": float(np.interp(3, grid + step / 2, wait)),
        "Desk.wait_p95": float(np.interp(0.95, wait, grid + step / 2)),
    }
    return Case(title, desk(load, service=service, target_wait=3), truths)


def lognormal_service(title, load, sd):
    variance = np.log1p(sd**2)
    law = stats.lognorm(np.sqrt(variance), scale=np.exp(-variance / 2))
    return general_service(title, load, lognormal(1, sd), law)


def pareto_service(title, load, shape):
    least = 1 - 1 / shape
    return general_service(title, load, pareto(shape, least), stats.pareto(shape, scale=least))


def pareto_day(shape=1.5, target=2.0):
    """With a server for everyone, the response is the service time."""
    least = 1 - 1 / shape
    model = desk(0.25, servers="inf", service=pareto(shape, least), target_response=target)
    model["In"].until = 480
    truths = {
        "Desk.response": 1.0,
        "Desk.on_time_fraction": 1 - (least / target) ** shape,
        "Desk.response_p95": least * 20 ** (1 / shape),
    }
    return Case("A day of Pareto stays, shape 1.5", model, truths)


def erlang_a():
    model = desk(9.5, servers=10, patience=exponential(mean=2))
    return solved("Erlang A", model, ["Desk.wait", "Desk.abandon_fraction", "Desk.wait_p95"])


def closed_network(jobs=15, think=20.0):
    """An arrival at the server sees the steady state of the network with one job fewer."""
    model = Network(
        Station("Think", servers="inf", initial=jobs, service=exponential(mean=think), to="Desk"),
        Station("Desk", service=exponential(mean=1), to="Think"),
    )
    seen = np.cumprod([1.0, *((jobs - 1 - n) / think for n in range(jobs - 1))])
    seen /= seen.sum()
    phases = np.arange(1, jobs + 1)
    truths = {
        "Desk.wait": float(seen @ (phases - 1)),
        "Desk.waited_fraction": float(1 - seen[0]),
        "Desk.response_p95": optimize.brentq(
            lambda t: seen @ stats.gamma.cdf(t, phases) - 0.95, 0, 100
        ),
    }
    return Case("Closed network", model, truths)


def _day_of(rate, servers, mean, length, states=150):
    """Poisson arrivals see the chain's transient distribution, averaged over the opening hours."""
    moves = np.diag(np.full(states - 1, rate), 1) + np.diag(
        np.minimum(np.arange(1, states), servers) / mean, -1
    )
    moves -= np.diag(moves.sum(1))
    integral = linalg.expm(
        np.block([[moves, np.eye(states)], [np.zeros((states, 2 * states))]]) * length
    )
    return integral[0, states + servers :] / length


def day(title="A day that ends", rates=((0.25, 1.0),), servers=3, mean=10.0, length=480.0):
    """Each day has one of the rates, with its chance."""
    values, chances = (list(each) for each in zip(*rates, strict=True))
    rate = f"once(discrete({values}, {chances}))" if rates[1:] else values[0]
    model = desk(rate, servers=servers, service=exponential(mean=mean))
    model["In"].until = length
    queued = sum(
        own * chance * _day_of(own, servers, mean, length) for own, chance in rates
    ) / np.dot(values, chances)
    ahead, gap = np.arange(1, len(queued) + 1), mean / servers
    truths = {
        "Desk.wait": float(queued @ ahead * gap),
        "Desk.waited_fraction": float(queued.sum()),
        "Desk.wait_p95": optimize.brentq(
            lambda t: queued @ stats.gamma.sf(t, ahead, scale=gap) - 0.05, 0, 1000
        ),
    }
    return Case(title, model, truths)


def side_station(sd):
    """So few jobs take the side road that the desk's wait is Poisson arrivals', to three digits."""
    model = Network(
        Source("In", rate=0.5, to={"Side": 0.01, "Desk": 0.99}),
        Station("Side", service=lognormal(2, sd), to="Desk"),
        Station("Desk", service=exponential(mean=1)),
        run={"warmup": 100, "until": 2100},
    )
    truths = {"Desk.wait": 1.0, "Desk.waited_fraction": 0.5, "Desk.response_p95": 2 * np.log(20)}
    return Case(f"1% pass a side station, cv {sd / 2:g}", model, truths)


def slow_beat(gap=10.0001):
    """Over a beat, a job finds the other source's job at any moment of its cycle."""
    model = Network(
        Source("One", interarrival=10, to="Desk"),
        Source("Two", interarrival=gap, first=5, to="Desk"),
        Station("Desk", service="uniform(1, 3)"),
    )
    truths = {"Desk.wait": 13 / 3 / (10 + gap), "Desk.waited_fraction": 4 / (10 + gap)}
    return Case(f"Arrivals every 10 and every {gap}", model, truths, seeds=200)


def ward(more_beds=False):
    model = desk(0.1, servers=24, service=lognormal(212, 457))
    model.run.warmup, model.run.until, model.run.replications = 720, 9360, 200
    model.scenarios = {"more": {"Desk.servers": 25}} if more_beds else {}
    title = (
        "The same, less with a 25th bed" if more_beds else "A ward of 24 beds, cv 2.2, 200 years"
    )
    return by_reference(title, model, ["Desk.utilization", "Desk.wait"], 40_000)


def faster_service():
    model = desk(0.7, service=lognormal(1, 3))
    model["In"].until = 480
    model.scenarios = {"faster": {"Desk.service": "0.9 * lognormal(1, 3)"}}
    return by_reference("A day, cv 3, less with 10% faster service", model, ["Desk.wait"], 60_000)
