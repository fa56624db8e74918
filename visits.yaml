# Fitted by `sojourn fit` to 400 of the 400 rows of visits.csv.
format: 1
name: Fitted to visits.csv

sources:
  Arrivals:
    rate: 0.49938  # 400 arrivals
    until: 801
    to: A

stations:
  A:
    servers: 1  # named servers on duty while jobs waited
    service: exponential(mean=0.75998)  # 330 times, with mean 0.76 and sd 0.6524
    # 106 times, with mean 0.04446 and sd 0.2634
    unavailable: discrete([0, 0.4738062, 0.5646803, 1.5206909, 2.1539013], [0.9624, 0.0094, 0.0094, 0.0094,
      0.0094])

run:
  until: 801
  replications: 200
# Written by sojourn fit, which won't replace this file unasked once it is edited. Checksum 08683a9a8751
