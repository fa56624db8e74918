# A web service: a load balancer, four instances and a database, with timeouts and one retry
format: 1
name: Web service
time_unit: ms

parameters:                   # try other values with: --set instances=5
  traffic: 270                # requests a second
  instances: 4
  timeout: 250                # how long a request may wait for a worker

classes:                      # a request changes class when it is retried, which limits it to one retry
  fresh: {target_response: 300}
  retried: {}

sources:
  Users:
    rate: traffic / second
    class: fresh
    to: Balancer

stations:
  Balancer:
    servers: inf
    service: 0.5
    to: App
    choose: round_robin       # or: random, shortest_queue, shortest_queue(of=2)
  App:
    copies: instances         # each has a queue of its own
    servers: 4                # workers in each
    service: lognormal(mean=52, sd=80)
    patience: timeout
    per_class:
      fresh: {on_abandon: Backoff}    # a retried request that times out again is lost
    to: {Database: 0.7, exit: 0.3}
  Backoff:
    servers: inf              # a pure delay
    service: uniform(low=50, high=150)
    becomes: retried
    to: Balancer
  Database:
    servers: 2
    service: exponential(mean=6)

run:
  warmup: 10 * second
  until: 2 * minute
  replications: 30
