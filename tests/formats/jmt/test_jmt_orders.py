"""Orders by deadline, by length and by mean, and shared processors."""

import pytest
from formats.jmt.builder import Jsim, constant, exp, law, load, one_queue, run, sharing
from formats.jmt.chains import expected, stationary

import sojourn
from support import assert_agrees

PREEMPTIVE = {"server": "PreemptiveServer"}


def responses(tmp_path, jobs, **options):
    """Each class has one job, which gets to the queue at a time of its own, and needs a time."""
    file = Jsim(*jobs, priorities=options.pop("priorities", None))
    comes = {name: law("Uniform", min=at, max=at + 1e-9) for name, (at, _) in jobs.items()}
    times = {name: constant(time) for name, (_, time) in jobs.items()}
    file.delay("Wait", comes, "Q").queue("Q", times, "Sink", **options).sink()
    placed = "".join(f'<classPopulation population="1" refClass="{name}"/>' for name in jobs)
    file.add(
        f'<preload><stationPopulations stationName="Wait">{placed}</stationPopulations></preload>'
    )
    result = sojourn.run(load(tmp_path, file), seed=1, jobs=1, replications=2)
    return [round(result[f"Q[{name}].response"].value, 6) for name in jobs]


JOBS = {"A": (1, 10), "B": (2, 3), "C": (3, 1), "D": (4, 2)}
DEADLINES = {"deadlines": [20, 9, 30, 8]}  # which fall at 21, 11, 33 and 12
RANKED = {"priorities": {"B": 1, "C": 1}}


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({"order": "LJFStrategy"}, [11, 14, 17, 16]),
        ({"order": "LEPTStrategy"}, [11, 14, 17, 16]),
        ({"order": "SEPTStrategy"}, [11, 17, 12, 14]),
        ({"order": "SEPTStrategy", **RANKED}, [11, 17, 12, 14]),
        ({"order": "SEPTStrategyPriority", **RANKED}, [11, 15, 12, 17]),
        ({"order": "LJFStrategyPriority", **RANKED}, [11, 14, 15, 17]),
        ({"order": "EDDStrategy", **DEADLINES}, [11, 14, 17, 16]),
        ({"order": "EDDStrategy", "deadlines": [20, 9, 30, 6], **RANKED}, [11, 16, 17, 13]),
        ({"order": "EDDStrategyPriority", "deadlines": [0, 9, 7, 0], **RANKED}, [11, 15, 12, 17]),
        ({"order": "EDDStrategyPriority", "deadlines": [0, 9, 8.5, 0], **RANKED}, [11, 14, 15, 17]),
        ({"order": "EDFStrategy", **DEADLINES, **PREEMPTIVE}, [16, 5, 17, 7]),
        ({"order": "EDFStrategy", "deadlines": [5] * 4, **PREEMPTIVE}, [11, 14, 15, 17]),
        (
            {"order": "EDFStrategyPriority", "deadlines": [5] * 4, **RANKED, **PREEMPTIVE},
            [15, 5, 6, 17],
        ),
        ({"order": "SRPTStrategyPriority", "priorities": {"B": 1}, **PREEMPTIVE}, [17, 5, 6, 8]),
    ],
    ids=lambda each: each["order"] if isinstance(each, dict) else "",
)
def test_the_order_of_four_jobs(tmp_path, options, ends):
    starts = [at for at, _ in JOBS.values()]
    assert responses(tmp_path, JOBS, **options) == [
        b - a for a, b in zip(starts, ends, strict=True)
    ]


def test_the_latest_job_pre_empts(tmp_path):
    jobs = {"A": (1, 10), "B": (2, 3), "C": (3, 2)}
    assert responses(tmp_path, jobs, order="LCFSPRStrategy", **PREEMPTIVE) == [15, 5, 2]


def test_the_longest_job_is_served_for_the_time_that_it_was_ranked_by(tmp_path):
    """Cobham's formula, with each length as a priority."""
    lengths = [(step + 0.5) / 500 for step in range(1000)]
    wait = sum(1 / 3 / (1 - 0.5 * (4 - x * x) / 4) ** 2 for x in lengths) / 1000
    file = one_queue(times=law("Uniform", min=0, max=2), order="LJFStrategy")
    assert_agrees(run(tmp_path, file)["Q.wait"], wait)


def test_equal_means_are_served_in_order_of_arrival(tmp_path):
    file = one_queue(
        "A", "B", gaps=exp(0.25), times={"A": exp(1), "B": constant(1)}, order="SEPTStrategy"
    )
    result = run(tmp_path, file, 20000)
    assert_agrees(result["Q[A].wait"], 0.75)
    assert_agrees(result["Q[B].wait"], 0.75)


def test_a_full_queue_drops_a_job_that_could_pre_empt(tmp_path):
    file = one_queue(
        "A", "B", priorities={"B": 1}, order="FCFSPRStrategyPriority", size=1, **PREEMPTIVE
    )
    assert_agrees(run(tmp_path, file)["Q[B].drop_fraction"], 0.5)


WEIGHTS, RATES = {"A": 4, "B": 1}, (1, 2)


def closed_pair(servers=1, **options):
    file = Jsim(closed={"A": (2, "Think"), "B": (3, "Think")}).delay("Think", exp(0.5), "Q")
    return file.queue(
        "Q", {"A": exp(RATES[0]), "B": exp(RATES[1])}, "Think", servers=servers, **options
    )


def by_job(a, b):
    return [4 * a / (4 * a + b), b / (4 * a + b)]


def by_job_on_two(a, b):
    fast = min(a, 2 * by_job(a, b)[0])
    return [fast, min(b, 2 - fast)] if a + b > 2 else [a, b]


@pytest.mark.parametrize(
    ("strategy", "servers", "shares"),
    [
        ("EPS", 1, lambda a, b: [a / (a + b), b / (a + b)]),
        ("DPS", 1, by_job),
        ("DPS", 2, by_job_on_two),
        ("GPS", 1, lambda a, b: by_job(a > 0, b > 0)),
    ],
    ids=["EPS", "DPS", "DPS on two servers", "GPS"],
)
def test_shares(tmp_path, strategy, servers, shares):
    def moves(state):
        a, b = state
        yield from [(0.5 * (2 - a), (min(a + 1, 2), b)), (0.5 * (3 - b), (a, min(b + 1, 3)))]
        if a + b:
            yield shares(a, b)[0] * RATES[0], (max(a - 1, 0), b)
            yield shares(a, b)[1] * RATES[1], (a, max(b - 1, 0))

    result = run(tmp_path, closed_pair(servers, size=5, **sharing(strategy, WEIGHTS)), 4000)
    exact = stationary((0, 0), moves)
    for at, (name, population) in enumerate({"A": 2, "B": 3}.items()):
        jobs = expected(exact, lambda state, at=at: state[at])
        assert_agrees(result[f"Q[{name}].jobs"], jobs)
        assert_agrees(result[f"Q[{name}].response"], jobs / (0.5 * (population - jobs)))
        assert_agrees(result[f"system[{name}].throughput"], 0.5 * (population - jobs))


def test_gps_can_be_where_cycles_are_counted_and_jobs_start(tmp_path):
    file = Jsim(closed={"A": (2, "Q"), "B": (3, "Q")}).queue(
        "Q", exp(1), "Q", **sharing("GPS", WEIGHTS)
    )
    result = run(tmp_path, file, 2000)
    assert_agrees(result["system[A].throughput"], 0.8)
    assert_agrees(result["Q[B].response"], 3 / 0.2)


@pytest.mark.parametrize(
    "options",
    [
        sharing("EPS", dict.fromkeys("ABC", 1), most=2),
        {**sharing("EPS", dict.fromkeys("ABC", 1)), "size": 2, "full": "waiting queue"},
        {**sharing("EPS", dict.fromkeys("ABC", 1), most=5), "size": 2, "full": "waiting queue"},
    ],
    ids=["maxRunning", "overflow", "both"],
)
def test_only_so_many_jobs_share(tmp_path, options):
    """C waits until B is done at 4, whatever its priority."""
    jobs = {"A": (1, 10), "B": (2, 1), "C": (3, 2)}
    assert responses(tmp_path, jobs, priorities={"C": 1}, **options) == [13, 2, 5]
