# A branch office for one day: three tellers, and an advisor whom some customers see next
format: 1
name: Branch office
time_unit: min                # the unit of every plain time in this file
job_word: customer            # what reports and the trace call a job

parameters:                   # try other values with: --set tellers=4
  tellers: 3

sources:
  Door:
    interarrival: exponential(mean=4)
    until: 8 * hour           # the door closes, and everyone inside is still served
    to: Tellers

stations:
  Tellers:
    server_word: teller
    servers: tellers
    service: lognormal(mean=9, sd=4)
    target_wait: 5            # gives service_level: the share who wait 5 minutes or less
    to: {Advisor: 0.15, exit: 0.85}
  Advisor:
    server_word: advisor
    service: erlang(k=3, mean=20)

run:
  replications: 200           # days to simulate; more make the intervals narrower
