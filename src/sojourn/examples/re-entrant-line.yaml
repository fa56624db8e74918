# A line that lots pass twice, with a batch furnace, changeovers and planned maintenance
format: 1
name: Re-entrant line
time_unit: min
job_word: lot
server_word: machine

parameters:                   # try other values with: --set changeover=15
  lots: 11                    # started each day
  changeover: 30              # to turn the printer from one layer to the other
  load: 3                     # the furnace waits for this many lots...
  longest: 8 h                # ...but no longer than this

pools:
  Technician: 1

classes:
  lot:
    route:
      - {at: Furnace, service: 220}
      - {at: Printer, service: "triangular(40, 45, 56)"}
      - {at: Etcher, service: "lognormal(mean=75, sd=15)"}
      - {at: Furnace, service: 260}
      - {at: Printer, service: "triangular(45, 50, 64)"}
      - {at: Etcher, service: "lognormal(mean=85, sd=15)"}

sources:
  Starts: {rate: lots / day, class: lot}

stations:
  Furnace:
    servers: 2
    batch: {min: load, max: 4, max_wait: longest, same: [job.step]}
    breakdown: {every: day, repair: 60, job: finish, uses: Technician}
  Printer:
    setup: changeover if job.step != previous.step else 0
  Etcher:
    servers: 2
    breakdown:
      - {every: 12 h, first: 6 h, repair: 30, job: finish, uses: Technician}
      - {uptime: exponential(mean=50 h), repair: "lognormal(mean=3 h, sd=1 h)", uses: Technician}

run:
  warmup: 30 * day
  until: 390 * day
  replications: 30

scenarios:                    # for: sojourn compare
  quick changeover: {changeover: 15}
  same layer first: {Printer.discipline: least(job.step != previous.step)}
  small loads: {load: 1}
