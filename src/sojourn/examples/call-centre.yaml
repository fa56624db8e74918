# A call centre's day: demand by the hour, agents on shifts, and callers who hang up
format: 1
name: Call centre
time_unit: min                # time 0 is 08:00
job_word: call
server_word: agent

parameters:                   # try other values with: --set midday=6
  early: 16                   # agents from 08:00 to 16:00
  midday: 4                   # from 10:00 to 14:00
  late: 10                    # from 12:00 to 20:00
  demand: 1                   # 1.1 is a tenth more calls in every hour

sources:
  Calls:                      # calls in each hour from 08:00, arriving at random
    rate: timetable([90, 150, 215, 225, 235, 245, 215, 190, 105, 85, 65, 45], every=hour) * demand / hour
    until: 12 * hour          # the lines close, and callers on hold are still answered
    to: Agents

stations:
  Agents:
    # Agents at work from 08:00, 10:00, 12:00, 14:00 and 16:00. One whose shift ends finishes the call.
    servers: timetable([early, early + midday, early + midday + late, early + late, late], every=2 * hour)
    service: lognormal(mean=4.5, sd=3.5)
    unavailable: 45 * second  # wrap-up after each call
    patience: exponential(mean=3)
    target_wait: 20 * second  # gives service_level: the share of all calls answered within 20 seconds
    target_service_level: 80% # the report names the hours that miss it

run:
  clock: "08:00"              # labels the rows of: --every 60
  replications: 200           # days to simulate
