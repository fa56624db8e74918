"""Every row, by the name that `--only` takes."""

from interval_rows.case import limited, short, thirty, to_precision
from interval_rows.large_gains import (
    line_of_three,
    priorities,
    rush_hours,
    seldom_full,
    ten_servers,
    to_five_percent,
    to_one_percent,
)
from interval_rows.own_measures import common_measures, measures_per_run, rare_measures
from interval_rows.queues import (
    closed_network,
    day,
    erlang_a,
    faster_service,
    lognormal_service,
    pareto_day,
    pareto_service,
    side_station,
    single_server,
    slow_beat,
    ward,
)
from interval_rows.rare_causes import (
    appointments,
    assembly,
    cold_start,
    large_split,
    long_class,
    long_class_day,
    one_crew,
    rare_branch,
    rare_breakdown,
    rare_outage,
    rare_timeouts,
)

CASES = {
    "light": lambda: single_server("M/M/1, load 0.5", 0.5),
    "busy": lambda: single_server("M/M/1, load 0.9", 0.9),
    "heavy": lambda: to_precision(single_server("M/M/1, load 0.95", 0.95), 0.05),
    "lognormal": lambda: lognormal_service("Lognormal service, cv 1.5, load 0.7", 0.7, 1.5),
    "erlang-a": erlang_a,
    "closed": closed_network,
    "crowded": lambda: single_server("Crowded start: 1,000 jobs, load 0.7", 0.7, initial=1000),
    "one-percent": to_one_percent,
    "five-percent": to_five_percent,
    "ten": ten_servers,
    "seldom-full": seldom_full,
    "priorities": priorities,
    "line": line_of_three,
    "rushes": rush_hours,
    "day": day,
    "day-30": lambda: thirty(day()),
    "pareto-4": lambda: pareto_service("Pareto service, shape 4, load 0.5", 0.5, 4),
    "pareto-3": lambda: pareto_service("Pareto service, shape 3, load 0.5", 0.5, 3),
    "pareto-2.5": lambda: to_precision(
        pareto_service("Pareto service, shape 2.5, load 0.5", 0.5, 2.5), 0.1
    ),
    "pareto-2.2": lambda: short(pareto_service("Pareto service, shape 2.2, load 0.8", 0.8, 2.2)),
    "lognormal-3": lambda: short(lognormal_service("Lognormal service, cv 3, load 0.8", 0.8, 3)),
    "lognormal-5": lambda: short(lognormal_service("Lognormal service, cv 5, load 0.5", 0.5, 5)),
    "pareto-day": lambda: thirty(pareto_day()),
    "breakdown": lambda: rare_breakdown(20_000)._replace(seeds=200),
    "breakdown-30": lambda: thirty(rare_breakdown(20_000)),
    "breakdowns-30": lambda: thirty(rare_breakdown(5_000)),
    "two-machines-30": lambda: limited(
        rare_breakdown(20_000, 2, 0.4), "2 servers, 30 replications", replications=30
    ),
    "class-day-30": lambda: thirty(long_class_day()),
    "class": lambda: limited(long_class(), "30 replications", replications=30, precision={}),
    "busy-day": lambda: day(
        "A day that is busy 3% of the time", ((0.2, 0.97), (0.4, 0.03))
    )._replace(seeds=200),
    "side-2": lambda: thirty(side_station(4)),
    "side-3": lambda: thirty(side_station(6)),
    "ward": ward,
    "one-more-bed": lambda: ward(more_beds=True),
    "faster": lambda: thirty(faster_service()),
    "beat": slow_beat,
    "measures": common_measures,
    "rare-measures": rare_measures,
    "per-run": measures_per_run,
    "outage-30": lambda: thirty(rare_outage()),
    "branch": lambda: short(rare_branch()),
    "cold-start": cold_start,
    "timeouts": lambda: short(rare_timeouts()),
    "slots": lambda: short(appointments()),
    "split": lambda: short(large_split()),
    "crew": lambda: short(one_crew()),
    "assembly": assembly,
}
