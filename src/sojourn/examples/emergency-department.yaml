# An emergency department: triage, three priorities, and nurses shared between stations
format: 1
name: Emergency department
time_unit: min
job_word: patient

parameters:                   # try other values with: --set nurses=5
  nurses: 4
  doctors: 3

classes:                      # the smaller priority is seen first
  critical: {priority: 1}
  urgent: {priority: 2}
  minor: {priority: 3, target_response: 4 * hour}

pools:
  Nurses: nurses              # one team for both triage and treatment

sources:
  Walk-ins:                   # patients an hour, in four-hour blocks from midnight, every day
    rate: timetable([2.5, 2.5, 7, 7.5, 7, 4.5], every=4 * hour, repeat=day) / hour
    class: {urgent: 0.35, minor: 0.65}
    to: Triage
  Ambulances:
    rate: 1 / hour
    class: {critical: 0.4, urgent: 0.6}
    to: Doctors               # the crew has done the triage

stations:
  Triage:
    server_word: room
    servers: 2                # rooms; each needs a nurse as well
    uses: Nurses
    service: lognormal(mean=6, sd=3)
    target_wait: 15
    to: Doctors
  Doctors:
    server_word: doctor
    servers: doctors
    service: lognormal(mean=22, sd=12)
    preempt: resume           # a doctor leaves a less urgent patient, who is finished later
    target_wait: 30
    to: Treatment
    per_class:
      critical:
        service: lognormal(mean=45, sd=25)
      minor:
        service: lognormal(mean=14, sd=8)
        patience: gamma(shape=4, mean=3 * hour)   # some leave without being seen
        to: {Treatment: 0.4, exit: 0.6}
  Treatment:
    server_word: bay
    servers: 6                # bays
    uses: Nurses
    service: lognormal(mean=28, sd=15)

run:
  clock: "00:00"              # time 0 is midnight
  warmup: 2 * day             # the department is never empty, so let it fill before measuring
  until: 30 * day
  replications: 60
