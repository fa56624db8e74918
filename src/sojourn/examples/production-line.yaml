# A production line: three machines, small buffers between them, and breakdowns
format: 1
name: Production line
time_unit: min
job_word: part
server_word: machine

parameters:                   # try other values with: --set buffer=15
  buffer: 3                   # places in front of Weld, and in front of Paint
  repair: 12                  # the mean time to repair the welder

sources:
  Stock:                      # raw parts never run out: the next is fetched while Cut works, and waits for it
    interarrival: 0.1
    to: Cut

stations:
  Cut:
    service: triangular(low=0.8, mode=0.9, high=1.15)
    capacity: 1
    when_full: block
    breakdown:
      uptime: exponential(mean=3 * hour)
      repair: lognormal(mean=8, sd=5)
      clock: busy             # it wears only while it works
    to: Weld
  Weld:
    service: triangular(low=0.85, mode=0.95, high=1.2)
    capacity: buffer + 1      # the buffer and the part in the machine
    when_full: block          # with no room here, Cut keeps its finished part and stands still
    breakdown:
      uptime: exponential(mean=2 * hour)
      repair: lognormal(mean=repair, sd=0.6 * repair)
      clock: busy
    to: Paint
  Paint:
    service: triangular(low=0.8, mode=0.9, high=1.15)
    capacity: buffer + 1
    when_full: block
    breakdown:
      uptime: exponential(mean=4 * hour)
      repair: lognormal(mean=15, sd=10)
      clock: busy

run:
  warmup: 8 * hour            # the buffers start empty
  until: 8 * hour + week      # then measure a week, round the clock
  replications: 30
