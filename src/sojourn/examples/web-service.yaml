# A web service: a load balancer, four instances and a database, with timeouts, retries and a surge
format: 1
name: Web service
time_unit: ms
job_word: request
server_word: worker

parameters:                   # try other values with: --set instances=5
  traffic: 250                # requests a second
  surge: 1                    # 1.6 is 60% more traffic, from second 20 to second 30
  instances: 4
  timeout: 1 s                # how long a client waits for an instance's answer
  tries: 3

classes:
  request: {target_response: 250}

sources:
  Users:
    rate: traffic / second * timetable([1, surge, 1], at=[0, 20 s, 30 s])
    class: request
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
    service: lognormal(mean=52, sd=60)
    timeout: {after: timeout, work: continue}   # the instance doesn't know that the client has gone
    on_timeout:
      - {if: job.visits < tries, to: Backoff}
      - {to: lost}
    to: {Database: 0.7, exit: 0.3}
  Backoff:
    servers: inf              # a pure delay
    service: uniform(low=50, high=150)
    to: Balancer
  Database:
    servers: 2
    service: exponential(mean=6)

run:
  warmup: 10 s
  until: 90 s
  replications: 30

scenarios:                    # for: sojourn compare --set surge=1.6
  fifth instance: {instances: 5}
  no retries: {tries: 1}
  cancel work: {App.timeout.work: stop}
  short queues: {App.capacity: 40}
