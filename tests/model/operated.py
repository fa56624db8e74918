"""A model with every key for operations, for the tests that read, change, edit or damage one."""

OPERATED = """\
# A workshop that builds and ships bicycles
time_unit: min
parameters: {patience: 90}
variables: {bays: 4}
classes: {frame: , wheel: , bike: , repair: {priority: -1}}
pools:
  Fitters: {units: 3, overtaking: false}  # big jobs are not starved
  Temps: 1
  Racks: 4
  Floor: 2
sources:
  Frames: {interarrival: 20, class: frame, to: Press}
  Wheels: {interarrival: 10, class: wheel, to: Press}
  Repairs:
    rate: 1/h
    class: repair
    attributes: {faults: "discrete([1, 3], [0.75, 0.25])"}
    split: job.faults
    to: Bench
stations:
  Press:
    setup: 2 if job.class != previous.class else 0
    service: 1
    breakdown:
      - {uptime: exponential(mean=300), repair: 10, uses: Fitters, priority: -2}
      - {every: 8 h, first: 1 h, repair: "uniform(5, 15)", job: finish}
    to: Oven
  Oven:
    batch: {min: 3, max: 4, max_wait: 15 min, same: [job.class], time: longest}
    service: 6
    to: Kit
  Bench:
    servers:
      Builder: {classes: {bike: {speed: 1.5}, repair: {rank: 2, after: 12 s}}}
      Mender: {classes: [repair]}
    service: exponential(mean=9)
    uses: {one_of: [Fitters, Temps]}
    preempt: resume
    on_interrupt: Spare
    timeout: patience
    on_timeout: Spare
    per_class:
      repair: {to: Collect, on_timeout: lost, timeout: {after: 3 h - job.age, work: continue}}
      bike: {acquire: {one_of: [Racks, Floor]}}
    to: Ship
  Spare:
    discipline: ps(limit=2, weight=2 if job.class == "bike" else 1)
    service: 12
    to: Ship
    per_class: {repair: {to: Collect}}
  Ship:
    copies: 2
    jockey: 2
    servers: 1
    slots: {count: bays, every: 1 h}
    initial: {bike: 2, repair: 1}
    initial_wait: {bike: "uniform(0, 60)"}
    service: 3
    release: {one_of: [Racks, Floor]}
joins:
  Kit:
    takes: {frame: 1, wheel: 2}
    capacity: {frame: 5, wheel: 10}
    on_drop: lost
    becomes: bike
    to: Bench
  Collect: {to: Ship}
run: {until: 10 h, replications: 2, seed: 1}
"""
