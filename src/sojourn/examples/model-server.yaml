# A language model's server with continuous batching: requests join and leave the running batch
format: 1
name: Model server
time_unit: s
job_word: request

parameters:                   # try other values with: --set batch=48
  traffic: 4                  # requests a second
  batch: 24                   # the most requests that run together
  step: 15 ms                 # one step gives each running request one token, and takes this long...
  per_request: 0.5 ms         # ...and this much more for each request in the batch

sources:
  Users:
    rate: traffic
    attributes:
      prompt: ceil(lognormal(mean=800, sd=600))     # tokens
      answer: ceil(lognormal(mean=200, sd=150))
    to: Gpu

stations:
  Gpu:
    servers: batch
    discipline: ps(limit=batch)
    service: job.answer + job.prompt / 100          # in steps; a step reads 100 tokens of a prompt
    speed: 1 / (step + per_request * here.in_service)   # steps a second
    target_wait: 1

measures:
  token_time:
    per_job: 1000 * (job.age - job.waited) / (job.answer + job.prompt / 100)
    at: Gpu
    label: Time between tokens
    unit: ms

run:
  warmup: 5 min
  until: 65 min
  replications: 30
