"""Steady states in which variance reduction does most, and so has most to answer for."""

import numpy as np
from interval_rows.case import Case, desk, mean_over, solved
from scipy import linalg

from sojourn import Network, Source, Station, exponential


def to_one_percent(load=0.9):
    model = desk(load)
    model.run.precision = {"Desk.wait": 0.01}
    addresses = ["Desk.wait", "Desk.jobs", "Desk.utilization", "Desk.wait_p95"]
    return solved("M/M/1, load 0.9, `wait` to 1%", model, addresses)


def to_five_percent(load=0.6):
    """Its replications are as short as any can be."""
    model = desk(load)
    model.run.precision = {"Desk.wait": 0.05}
    addresses = ["Desk.wait", "Desk.waited_fraction", "Desk.wait_p95"]
    return solved("M/M/1, load 0.6, `wait` to 5%", model, addresses)


def ten_servers():
    addresses = ["Desk.wait", "Desk.waited_fraction", "Desk.utilization"]
    return solved("M/M/10, load 0.9", desk(9, servers=10), addresses)


def seldom_full(load=0.9, room=80):
    """Most runs never fill it, and the noise knows nothing of the limit."""
    addresses = ["Desk.wait", "Desk.utilization", "Desk.throughput"]
    return solved(f"M/M/1, load {load}, room for {room}", desk(load, capacity=room), addresses)


def priorities(rate=0.8, urgent=0.3):
    """An exponential service may as well be drawn again after an interruption."""
    model = desk(rate, preempt="resample")
    model["In"].job_class = {"urgent": urgent, "usual": 1 - urgent}
    model.classes = {"urgent": {"priority": 1}, "usual": {"priority": 2}}
    first = 1 / (1 - rate * urgent)
    truths = {
        "Desk[usual].response": first / (1 - rate),
        "Desk.jobs": rate / (1 - rate),
        "Desk.utilization": rate,
    }
    return Case("Pre-emption that draws the time again, load 0.8", model, truths)


def line_of_three(load=0.8):
    stations = (
        Station(name, service=exponential(mean=load), to=after)
        for name, after in [("A", "B"), ("B", "C"), ("C", "exit")]
    )
    model = Network(Source("In", rate=1, to="A"), *stations)
    model.run.precision = 0.03
    addresses = ["C.wait", "system.response", "A.queue"]
    return solved("A line of three, load 0.8, to 3%", model, addresses)


def rush_hours(rates=(0.4, 1.3), every=50, most=200):
    """Each window starts and ends as a rush does, when the queue is longest."""
    model = desk(f"timetable({list(rates)}, every={every}, repeat={2 * every})")
    jobs, chains = np.arange(most), []
    for rate in rates:
        chains.append(rate * np.eye(most, k=1) + np.eye(most, k=-1))
    steps = [linalg.expm((own - np.diag(own.sum(1))) * every) for own in chains]
    start = np.linalg.matrix_power(steps[0] @ steps[1], 1024)[0]
    halves = [
        mean_over(every, own, at, jobs)
        for own, at in zip(chains, (start, start @ steps[0]), strict=True)
    ]
    truths = {"Desk.jobs": np.mean(halves), "Desk.utilization": np.mean(rates)}
    return Case("Rushes at load 1.3, and lulls at 0.4", model, truths)
