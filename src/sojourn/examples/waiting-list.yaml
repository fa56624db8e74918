# An elective waiting list: a backlog, weekly theatre slots, and a target of 18 weeks
format: 1
name: Waiting list
time_unit: day
job_word: patient

parameters:                   # try other values with: --set extra=4
  weekly: 30                  # operations a week
  extra: 0                    # more each week, for the first 26 weeks only

classes:
  urgent: {priority: 1}
  routine: {priority: 2}

sources:
  Referrals:
    rate: 31 / week
    class: {urgent: 20%, routine: 80%}
    to: Theatre

stations:
  Theatre:
    slots:
      count: timetable([weekly + extra, weekly], at=[0, 26 * week])
      every: week
    service: 2 h              # the wait is for a slot, so this hardly matters
    initial: {routine: 620}   # the list today
    initial_wait: uniform(0, 26 * week)
    per_class:
      routine: {patience: exponential(mean=1800 days)}  # some recover, move or go elsewhere

measures:
  in_time:
    per_job: job.waited <= 18 * week
    at: Theatre
    if: job.class == "routine" and job.served and now >= 26 * week
    label: Routine operations within 18 weeks, from week 26 on

run:
  until: 104 * week
  replications: 100
