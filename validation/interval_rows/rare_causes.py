"""Models in which something rare matters: a breakdown, a class or the branch of a rule."""

import numpy as np
from interval_rows.case import Case, desk, mean_over
from scipy import integrate, stats

import sojourn
from sojourn import Network, Source, Station, exponential


def rare_breakdown(uptime, servers=1, rate=0.25, repair=240, length=480, most=200):
    """The chain's state is the number of jobs, and of servers that are broken."""
    stops = {"uptime": exponential(mean=uptime), "repair": exponential(mean=repair)}
    model = desk(rate, servers=servers, service=exponential(mean=2), breakdown=stops)
    model.run.until = length
    jobs, broken = np.divmod(np.arange(most * (servers + 1)), servers + 1)
    step = servers + 1
    moves = np.diag(np.full(len(jobs) - step, rate), step) + np.diag(
        np.minimum(jobs, servers - broken)[step:] / 2, -step
    )
    moves += np.diag((servers - broken)[:-1] / uptime, 1) + np.diag(broken[1:] / repair, -1)
    truths = {"Desk.jobs": mean_over(length, moves, np.eye(len(jobs))[0], jobs)}
    truths["Desk.unavailable"] = mean_over(length, moves, np.eye(len(jobs))[0], broken / servers)
    return Case(f"A day with a breakdown every {uptime:,} min", model, truths)


def with_long_class(rate, chance, usual, long):
    model = Network(
        Source("In", rate=rate, job_class={"usual": 1 - chance, "long": chance}, to="Desk"),
        Station(
            "Desk",
            service=exponential(mean=usual),
            per_class={"long": {"service": exponential(mean=long)}},
        ),
        classes={"usual": {}, "long": {}},
    )
    return model, np.array([1 - chance, chance]), np.array([usual, long])


def long_class_day(rate=0.25, length=480, most=200):
    """The chain's state is the number of jobs, and the class that is in service or comes next."""
    model, chances, means = with_long_class(rate, 0.0005, 2, 240)
    model.run.until = length
    moves = np.kron(np.eye(most, k=1), rate * np.eye(2)) + np.kron(
        np.eye(most, k=-1), np.outer(1 / means, chances)
    )
    jobs, start = np.arange(2 * most) // 2, np.pad(chances, (0, 2 * most - 2))
    truths = {"Desk.jobs": mean_over(length, moves, start, jobs)}
    truths["Desk.utilization"] = mean_over(length, moves, start, jobs > 0)
    return Case("A day with a long class of 0.05%", model, truths)


def long_class(rate=0.5):
    model, chances, means = with_long_class(rate, 2e-6, 1, 500)
    load = rate * chances @ means
    truths = {"Desk.wait": rate * chances @ means**2 / (1 - load), "Desk.waited_fraction": load}
    return Case("A long class of 2 in a million", model, truths)


def rare_outage():
    """It is `rare_breakdown`, written as a control."""
    model = desk(0.25, service=exponential(mean=2), speed="1 - down")
    model.variables["down"] = 0
    model.controls = [
        {"every": "exponential(mean=240 if down else 20000)", "assign": {"down": "1 - down"}}
    ]
    model.run.until = 480
    truths = {"Desk.jobs": rare_breakdown(20_000).truths["Desk.jobs"]}
    return Case("A day with a control that stops it every 20,000 min", model, truths, 100)


def rare_branch(load=0.5, most=14, long=10_000):
    """Jobs that find a long queue at Desk take a long time at a station beside it."""
    model = desk(load)
    model["In"].to, model["In"].choose = ["Desk", "Side"], "all"
    model["In"].attributes = {"extra": f"{long} if Desk.jobs >= {most} else 0"}
    model.add(Station("Side", servers="inf", service="exponential(mean=1) + job.extra"))
    truths = {"Side.response": 1 + long * load**most}
    return Case("A long branch for 1 job in 16,000", model, truths, 100)


def cold_start(load=0.5, mean=2.0):
    """An exponential set-up after idling adds its mean to the response of M/M/1."""
    model = desk(load, setup=f"exponential(mean={mean}) if server.idle_for > 0 else 0")
    truths = {
        "Desk.response": 1 / (1 - load) + mean,
        "Desk.setup": (1 - load) * load * mean / (1 + load * mean),
    }
    return Case("A set-up after idling", model, truths, 100)


def rare_timeouts(load=0.5, after=14):
    """The work goes on, so the queue is that of M/M/1."""
    model, decay = desk(load, timeout={"after": after, "work": "continue"}), 1 - load

    def late(service):
        return 1.0 if service > after else load * np.exp(-decay * (after - service))

    wasted = integrate.quad(lambda s: s * np.exp(-s) * late(s), 0, 80, points=[after])[0]
    truths = {"Desk.timeout_fraction": np.exp(-decay * after), "Desk.wasted": load * wasted}
    return Case("Timeouts for 1 job in 1,100", model, truths, 100)


def appointments(rate=8, slots=10, most=200):
    """The chain's state is the backlog at the end of a period."""
    model = desk(rate, service=0.01, slots={"count": slots, "every": 1})
    jobs = np.arange(most)
    left = np.maximum(jobs[:, None] + jobs - slots, 0)  # by backlog and arrivals
    moves = np.zeros((most, most))
    np.add.at(moves, (jobs[:, None], np.minimum(left, most - 1)), stats.poisson.pmf(jobs, rate))
    backlog = np.linalg.matrix_power(moves, 4096)[0]
    queue = integrate.quad(lambda t: backlog @ left @ stats.poisson.pmf(jobs, rate * t), 0, 1)[0]
    truths = {"Desk.wait": queue / rate, "Desk.slot_use": rate / slots}
    return Case("10 slots a day, load 0.8", model, truths, 100)


def large_split(rate=0.4, parts=101, chance=0.0002):
    """The parts come as batches do to M/M/1."""
    model = desk(rate)
    model["In"].split = f"discrete([1, {parts}], [{1 - chance}, {chance}])"
    mean, square = (1 - chance + chance * parts**power for power in (1, 2))
    load = rate * mean
    truths = {"Desk.jobs": load * (square / mean + 1) / 2 / (1 - load), "Desk.utilization": load}
    return Case("1 job in 5,000 splits into 101", model, truths, 100)


def one_crew(servers=3, uptime=10_000, repair=50):
    """The number of broken servers is that of the machine repair model."""
    stops = {"uptime": exponential(mean=uptime), "repair": exponential(mean=repair), "uses": "Crew"}
    model = desk(0.5, servers=servers, breakdown=stops)
    model.pools["Crew"] = 1
    chances = np.cumprod([1.0, *((servers - n) * repair / uptime for n in range(servers))])
    chances /= chances.sum()
    truths = {
        "Desk.unavailable": chances @ np.arange(servers + 1) / servers,
        "Crew.utilization": 1 - chances[0],
    }
    return Case("Rare repairs by one crew", model, truths, 100)


def assembly(room=3):
    """The surplus of frames over wheels is equally likely to be anything that there is room for."""
    model = Network(
        Source("Frames", rate=1, job_class="frame", to="Kit"),
        Source("Wheels", rate=1, job_class="wheel", to="Kit"),
        sojourn.Join("Kit", takes={"frame": 1, "wheel": 1}, capacity=room),
        classes={"frame": {}, "wheel": {}},
    )
    states = 2 * room + 1
    truths = {"Kit.queue": room * (room + 1) / states, "Kit.drop_fraction": 1 / states}
    return Case("An assembly with room for 3 of each part", model, truths, 100)
