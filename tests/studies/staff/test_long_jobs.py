"""Where jobs are long beside the intervals, a timetable must be one that people could work."""

import numpy as np
import pytest

import sojourn
from support import model

LONG_VISITS = """
time_unit: min
sources:
  P: {rate: 4 / hour, until: 8 * hour, to: Doc}
stations:
  Doc: {servers: 5, service: "lognormal(mean=60, sd=20)", target_wait: 30}
run: {clock: "08:00"}
"""
# A job of an hour comes at the start of each of four hours, and two more at 09:00.
BOOKED = """
time_unit: min
sources:
  P: {times: [0, 60, 60, 60, 120, 180], to: Doc}
stations:
  Doc: {service: 60, target_wait: 0}
"""


def turns(servers):
    """The distances between each rise and each fall."""
    steps = np.diff(servers)
    return [
        abs(rise - fall) for rise in np.flatnonzero(steps > 0) for fall in np.flatnonzero(steps < 0)
    ]


def test_long_visits_get_a_steady_rota_whose_hours_are_all_that_are_worked():
    rota = sojourn.staff(
        model(LONG_VISITS), every=30, require="service_level>=80%", replications=60, seed=1, jobs=1
    )
    assert (
        min(rota.servers) >= 1
        and min(rota.servers[3:]) >= 4
        and min(turns(rota.servers), default=4) >= 4
    )
    # 32 patients bring 32 hours of work, and somebody is paid for all of it.
    assert rota.hours == pytest.approx(
        rota.hours_scheduled + rota.hours_overtime + rota.hours_after_closing
    )
    assert 32 < rota.hours < 55 and rota.hours_overtime < 2 < rota.hours_after_closing
    result = sojourn.run(rota.model, every=30, replications=400, seed=2, jobs=1)
    assert min(level.value for level in result.series["Doc.service_level"][:16]) > 0.72
    on_duty = sum(servers.value for servers in result.series["Doc.servers"][:16]) / 2
    assert rota.hours_scheduled + rota.hours_overtime == pytest.approx(on_duty, abs=0.3)


@pytest.mark.parametrize(("station", "name"), [("", "Doc"), (", uses: Doctors", "Doctors")])
def test_nobody_is_sent_off_just_as_their_job_begins(station, name):
    text = BOOKED.replace(
        "target_wait: 0", "target_wait: 0" + station
    ) + "pools: {Doctors: 1}" * bool(station)
    rota = sojourn.staff(
        model(text), station=name, every=30, require="Doc.service_level>=100%", jobs=1
    )
    assert min(rota.servers) == 1 and min(turns(rota.servers), default=4) >= 4
    assert rota.hours == 8  # four hours for one doctor, and two for each of the others
