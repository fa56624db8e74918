"""How often all of a comparison's intervals hold at once, on M/M/1 queues whose true differences are known."""

import argparse
import math
from collections import Counter

import sojourn
from sojourn.formats.model_file import from_text

MODEL = """
sources: {Door: {rate: 0.7, to: Desk}}
stations: {Desk: {service: exponential(mean=1)}}
scenarios:
  faster: {Desk.service: exponential(mean=0.97)}
  quieter: {Door.rate: 0.5}
  newest first: {Desk.discipline: lifo}
run: {warmup: 150, until: 650, replications: 30}
"""
RATES = {"baseline": (0.7, 1), "faster": (0.7, 1 / 0.97), "quieter": (0.5, 1), "newest first": (0.7, 1)}


def truths(name: str) -> dict[str, float]:
    arrival, service = RATES[name]
    spare = service - arrival
    known = {"Desk.wait": arrival / service / spare, "Desk.utilization": arrival / service, "Desk.throughput": arrival}
    # The order of service changes no mean, but it does change percentiles.
    return known if name == "newest first" else known | {"Desk.response_p95": math.log(20) / spare}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    seeds, model, base = parser.parse_args().seeds, from_text(MODEL), truths("baseline")
    misses: Counter[str] = Counter()
    held = 0
    for seed in range(seeds):
        differences = sojourn.compare(model, metrics=base, seed=seed, jobs=1).differences
        missed = [
            f"{name}: {address}"
            for name, own in differences.items()
            for address, truth in truths(name).items()
            if not own[address].low <= truth - base[address] <= own[address].high
        ]
        misses.update(missed)
        held += not missed
    print(f"All the 95% intervals held at once for {held} of {seeds} seeds. Misses: {dict(misses)}")


if __name__ == "__main__":
    main()
