# Twelve clients and three unequal servers, in whole time units: small enough to follow with `sojourn trace`
format: 1
name: Bank
job_word: client

parameters:                   # each server's own mean, drawn afresh for each replication
  mean_a: once(exponential(mean=25))
  mean_b: once(exponential(mean=25))
  mean_c: once(exponential(mean=25))

sources:
  Door:
    interarrival: ceil(exponential(mean=4))
    first: 0
    limit: 12
    to: Counter

stations:
  Counter:
    servers:                  # they share one queue, and the first who is idle takes the next client
      A:
        service: ceil(exponential(mean=mean_a))
      B:
        service: ceil(exponential(mean=mean_b))
      C:
        service: ceil(exponential(mean=mean_c))

run:
  replications: 1000
  # Everyone is served. To end at the twelfth arrival instead:
  # stop: {arrivals: {Counter: 12}}
