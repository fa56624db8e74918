"""A chart of several days has a tick for each day, however its intervals are labelled."""

from types import SimpleNamespace

import pytest

from sojourn.render.time_axis import TimeAxis
from sojourn.render.units import Units

DAYS = ["Tue", "Wed", "Thu", "Fri"]


@pytest.mark.parametrize("names, first_day", [(DAYS, None), ([f"day {n}" for n in "1234"], 1)])
def test_ticks_are_the_weekdays(names, first_day):
    hours = [
        SimpleNamespace(start=at - 9, end=at - 8, label=f"{names[at // 24]} {at % 24:02}:00")
        for at in range(9, 3 * 24 + 17)
    ]
    axis = TimeAxis.of(hours, Units("h"), first_day)
    assert axis.axis["ticktext"] == DAYS
    assert axis.axis["tickvals"][1] / axis.edges[1] == pytest.approx(36 - 9)  # Wednesday's noon
