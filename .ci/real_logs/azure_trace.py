"""A trace of requests from Microsoft's AzurePublicDataset, against a replay of it.

Each request's service time is made from its tokens, and scaled to a load of 0.8. The replay uses
nothing of Sojourn's.
"""

import heapq

import pandas
from checking import near, same

import sojourn

AZURE = "AzureLLMInferenceTrace_conv.csv"
LOAD, TOLERANCE = 0.8, 0.25
CASES = [
    ("0.05 + 0.0002 * ContextTokens + 0.02 * GeneratedTokens", (1, 4, 16, 32)),
    ("0.001 * ContextTokens + 0.002 * GeneratedTokens", (1, 16)),
    ("0.01 * GeneratedTokens", (4, 32)),
    ("0.2 + GeneratedTokens * (0.02 + 0.000005 * ContextTokens)", (8,)),
]


def replayed_wait(arrivals, services, servers):
    """First come, first served."""
    free, total = [0.0] * servers, 0.0
    for arrival, service in zip(arrivals, services, strict=True):
        start = max(arrival, free[0])
        total += start - arrival
        heapq.heapreplace(free, start + service)
    return total / len(arrivals)


def fitted_wait(log, servers, **options):
    fit = sojourn.fit(log, servers=servers, simulate=False, **options)
    return sojourn.run(fit.model, seed=1, replications=20, jobs=1)["Service.wait"].value


def checks(folder):
    found = sojourn.fit(folder / AZURE, simulate=False)
    gaps = found.sources["Arrivals"].gaps
    figures = found.rows_used, round(gaps.mean, 4), round(gaps.sd, 4)
    yield same("request gaps", figures, (19366, 0.1808, 0.1979))
    trace = pandas.read_csv(folder / AZURE)
    moments = pandas.to_datetime(trace["TIMESTAMP"])
    arrivals = (moments - moments[0]).dt.total_seconds()
    for formula, counts in CASES:
        work = trace.eval(formula)
        for servers in counts:
            scale = float(f"{LOAD * servers * arrivals.max() / work.sum():.5f}")
            replay = replayed_wait(arrivals, scale * work, servers)
            name = f"{servers} servers, {formula}"
            by_option = fitted_wait(folder / AZURE, servers, service=f"{scale} * ({formula})")
            yield near(f"{name}, as an option", by_option, replay, TOLERANCE)
            with_column = trace.assign(**{"duration (s)": (scale * work).round(3)})
            yield near(f"{name}, as a column", fitted_wait(with_column, servers), replay, TOLERANCE)
