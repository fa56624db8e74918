# A call centre with two kinds of call, two teams, and agents who are trained for both
format: 1
name: Multi-skill call centre
time_unit: min                # time 0 is 09:00
job_word: call
server_word: agent

parameters:                   # try other values with: --set trained=4
  sellers: 12
  helpers: 18                 # the support team, with those who are trained
  trained: 0                  # helpers who can also sell
  overflow: 0 s               # how long a sales call waits before they may take it
  shape: timetable([0.9, 1.1, 1.05, 0.95], every=2 h)

classes: {sales: , support: }

sources:
  Sales calls: {rate: shape * 125 / hour, until: "17:00", class: sales, to: Agents}
  Support calls: {rate: shape * 110 / hour, until: "17:00", class: support, to: Agents}

stations:
  Agents:
    per_class:
      sales: {service: "lognormal(mean=5, sd=4)", patience: exponential(mean=2)}
      support: {service: "lognormal(mean=7, sd=6)", patience: exponential(mean=5)}
    target_wait: 20 s
    target_service_level: 80%
    pick: longest_idle
    servers:
      Sellers: {count: sellers, classes: [sales]}
      Helpers: {count: helpers - trained, classes: [support]}
      Trained:
        count: trained
        classes:
          support: {rank: 2}  # a support call goes to an idle helper first
          sales: {rank: 3, after: overflow, speed: 0.8}

run:
  clock: "09:00"
  replications: 200           # days to simulate

scenarios:                    # for: sojourn compare
  hire: {sellers: 13}
  train: {trained: 4}
  hold back: {trained: 4, overflow: 15 s}
