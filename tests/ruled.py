"""A model with every kind of rule, for the tests that read, edit, draw or damage one."""

RULED = """\
# Every kind of rule
time_unit: min
parameters: {limit: 10, talk: "timetable([2, 3], every=30, repeat=60)"}
classes: {rush: {priority: -job.size}, plain: }
pools: {Crew: 1 + pods}
variables: {pods: 1, done: 0}
sources:
  Orders:
    rate: 0.3 if pods > 1 else 0.2
    class: {rush: 0.2, plain: 0.8}
    attributes: {size: "discrete([1, 2], [0.75, 0.25])", due: now + 30 * job.size}
    to:
      - {if: "Shop.waiting + Shop[rush].jobs >= limit", to: lost}  # too busy
      - {if: 'job.class == "rush"', to: [Shop, Fleet], choose: least(there.waiting)}
      - {to: Shop}
stations:
  Shop:
    servers: pods
    service: job.size * uniform(1, 3)
    discipline: least(job.due)
    patience: 20 * job.size
    target_wait: talk
    capacity: 12
    speed: 1.2 if here.waiting > 3 else 1
    per_class:
      plain: {start_if: Crew.free > 0}
    assign: {job.size: job.size / 2, done: done + 1}
    on_drop: [{if: job.visits < 2, to: Fleet, becomes: rush}, {to: lost}]
    to: {Fleet: 0.3, exit: 0.6, lost: 0.1}
  Fleet:
    service: talk + abs(server.x - job.size)
    unavailable: 0.1 * job.size
    uses: Crew
    pick: least(abs(server.x - job.size))
    servers:
      West: {attributes: {x: 0}}
      East: {count: "min(pods, 2)", attributes: {x: 2}, start_if: here.waiting >= 2}
controls:
  - {every: 15, delay: 5, assign: {pods: "max(1, min(4, ceil(Shop.jobs / 2)))"}}
  - {when: Shop.waiting > 6, assign: {pods: 4}}
measures:
  late: {per_job: now > job.due, at: exit, if: job.served, label: Late orders}
  queued: {per_job: job.waited, at: Shop, unit: min}
  crowded: {over_time: Shop.jobs > 3}
  bad_day: {per_run: late > 0.1 or Shop.wait > 5}
scenarios: {other: {pods: 2, controls.1.every: 5, Orders.to.1.if: Shop.jobs > 3}}
run: {until: 200, precision: {system.late: 50%}}
"""
