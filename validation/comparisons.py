"""How often all of a comparison's intervals hold at once, on M/M/1 queues with known answers."""

import argparse
import math
from typing import NamedTuple

import sojourn
from sojourn import Network, Source, Station, exponential

METRICS = ["Desk.wait", "Desk.utilization", "Desk.throughput", "Desk.response_p95"]


class Queue(NamedTuple):
    rate: float
    mean: float = 1.0
    discipline: str = "fifo"
    door: str = "Door"  # another name gives other random numbers

    def model(self) -> Network:
        desk = Station("Desk", service=exponential(mean=self.mean), discipline=self.discipline)
        return Network(Source(self.door, rate=self.rate, to="Desk"), desk)

    def truths(self) -> dict[str, float]:
        load, spare = self.rate * self.mean, 1 / self.mean - self.rate
        known = {"Desk.wait": load / spare, "Desk.utilization": load, "Desk.throughput": self.rate}
        # The order of service changes no mean, but it does change percentiles.
        return known | (
            {"Desk.response_p95": math.log(20) / spare} if self.discipline == "fifo" else {}
        )


STUDIES = {
    "Four queues at loads up to 0.7, 11 differences": (
        [Queue(0.7), Queue(0.7, 0.97), Queue(0.5), Queue(0.7, discipline="lifo")],
        METRICS,
    ),
    "Load 0.85 against 10% less work, `wait`": ([Queue(0.85), Queue(0.85, 0.9)], ["Desk.wait"]),
    "Load 0.85 against 0.5, `response_p95`": ([Queue(0.85), Queue(0.5)], ["Desk.response_p95"]),
    "Two equal queues at load 0.85, `wait`": (
        [Queue(0.85), Queue(0.85, door="Gate")],
        ["Desk.wait"],
    ),
}


def all_hold(queues: list[Queue], metrics: list[str], replications: int, seed: int) -> bool:
    options = {"warmup": 600, "until": 1100, "replications": replications, "seed": seed, "jobs": 1}
    found = sojourn.compare([queue.model() for queue in queues], metrics=metrics, **options)
    base = queues[0].truths()
    return all(
        gaps[address].low <= truth - base[address] <= gaps[address].high
        for queue, gaps in zip(queues[1:], found.differences.values(), strict=True)
        for address, truth in queue.truths().items()
        if address in metrics
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--replications", type=int, nargs="+", default=[3, 5, 10])
    options = parser.parse_args()
    print("| Replications | " + " | ".join(map(str, options.replications)) + " |")
    print("|---" * (len(options.replications) + 1) + "|")
    for title, study in STUDIES.items():
        held = (
            sum(all_hold(*study, count, seed) for seed in range(options.seeds))
            for count in options.replications
        )
        print(
            "| " + " | ".join([title, *(f"{each / options.seeds:.1%}" for each in held)]) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main()
