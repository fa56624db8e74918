"""Nothing that controls, speeds or ruled queues keep outlasts a replication."""

import pytest
from engine.test_batches import SIZE, check, scaled_plan

STATIONS = [
    "servers: n, shift_end: resume, breakdown: {uptime: exponential(mean=9), repair: 1}",
    "servers: n, discipline: ps, speed: x * (n < 3)",
    "servers: 2, speed: 'x * timetable([1, 0, x], every=2)', discipline: srpt",
    "servers: 2, priority: job.u, preempt: restart, uses: P, shift_end: resume",
    "priority: floor(3 * job.u), batch: {max: 3}, start_if: n > 1, balk: {4: 0.5}",
    "servers: 3, pick: least(x - server.idle_for), discipline: least(abs(job.u - previous.u))",
    "servers: 2, start_if: job.u < 0.5 or here.waiting > x, unavailable: job.u, capacity: 4",
]


@pytest.mark.parametrize("station", STATIONS)
@pytest.mark.parametrize("x", ["1.5", "once(uniform(1, 2))"])
@pytest.mark.parametrize("run", ["until: 30", "stop: {time: 21}"])
def test_a_replication_in_a_batch_equals_the_same_alone(station, x, run):
    text = f"""
parameters: {{x: "{x}"}}
variables: {{n: 1, surge: 1}}
pools: {{P: n}}
controls:
  - {{every: exponential(mean=x), delay: x, assign: {{n: "discrete([0, 1, 3], [0.2, 0.4, 0.4])"}}}}
  - {{when: Desk.jobs > 2 * x, assign: {{surge: 0}}}}
  - {{when: Desk.jobs < 2 * x, delay: 1, assign: {{surge: x}}}}
sources:
  In: {{rate: surge, until: 25, attributes: {{u: "uniform(0, 1)"}}, to: Desk}}
stations:
  Desk: {{service: exponential(mean=1), {station}}}
run: {{{run}}}
"""
    assert check(scaled_plan(text)) == [None] * SIZE
