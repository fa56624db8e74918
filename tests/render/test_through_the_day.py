"""A report's figures by class, hour and weekday, and the units and digits that it shows."""

import json
import re

import pytest

import sojourn
from sojourn.render.html import bare_html
from sojourn.render.page import Flagged, Gallery, Measured, Table, full_cell
from sojourn.render.phrases import in_full
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.saved_results import record_of
from support import model

# A desk is free for each support call. Four sales calls come at once at 11:00, to one seller.
TWO_CLASSES = """
    time_unit: min
    classes: {sales: , support: }
    sources:
      Sales: {times: [0, 60, 120, 120, 120, 120, 180, 250], class: sales, to: Agents}
      Support: {interarrival: 2, first: 0, until: 250, class: support, to: Agents}
    stations:
      Agents:
        service: 0.5
        target_wait: 20 s
        target_service_level: 80%
        servers: {Seller: {classes: [sales]}, Helper: {classes: [support]}}
    run: {clock: "09:00"}
"""
# It is open from 09:00 to 11:00 each day, and nobody serves in the second hour of day 3.
ARRIVALS = [24 * day + hour for day in range(7) for hour in (0, 1)]
WEEK = f"""
    time_unit: h
    sources:
      In: {{times: {ARRIVALS}, to: Desk}}
    stations:
      Desk:
        servers: timetable([1, 0, 1], at=[0, 49, 50])
        service: 0.1
        target_wait: 0.05
        target_service_level: 80%
    run: {{clock: "09:00", first_day: Saturday}}
"""


def saved(text):
    result = sojourn.run(model(text), jobs=1).for_report(1)
    return record_of(json.loads(json.dumps(result.data()))).page()


def blocks(page, kind):
    return [own for section in page.sections() for own in section.blocks if isinstance(own, kind)]


def chart(page, title):
    drawn = (own for gallery in blocks(page, Gallery) for v in gallery.views for own in v.charts)
    return next(own for own in drawn if own.title == title)


def test_the_worst_hour_of_the_worst_class_leads_though_the_mix_meets_the_target():
    page = saved(TWO_CLASSES)
    assert page.answer() == (
        "The service level for ‘sales’ at Agents is 62% overall, and 1 of 5 hours misses the "
        "target of 80%: 25% from 11:00."
    )
    assert re.match("The service level at Agents .* no hour misses", page.findings()[0])
    assert [own.label for own in page.tiles()[:2]] == [
        "Service level at Agents, within 20 s",
        "Service level for ‘sales’ at Agents, within 20 s",
    ]
    hours = next(own for own in blocks(page, Table) if own.caption == "Service level in each hour")
    assert hours.headers == ["From", "Agents", "Agents: sales", "Agents: support"]
    assert hours.rows[2][0] == "11:00" and hours.rows[2][2] == Flagged("25%", "misses")


def test_each_class_has_a_line_in_the_unit_that_its_title_names():
    waits = chart(saved(TWO_CLASSES), "Average wait at Agents, by class (s)")
    lines = {own["name"]: own["y"] for own in waits.data if own["name"]}
    assert {name: max(filter(None, own), default=0) for name, own in lines.items()} == {
        "sales": (0 + 30 + 60 + 90) / 4,
        "support": 0,
    }


def test_the_terminal_has_the_classes_side_by_side_in_the_models_unit():
    text = str(sojourn.run(model(TWO_CLASSES), every=60, jobs=1))
    assert re.search(r"Agents\.wait +sales +support\n(.*\n){3}11:00 +0\.75 +0\n", text)


def test_a_week_is_told_by_the_hour_and_names_its_days():
    page = saved(WEEK)
    assert page.answer().endswith("1 of 14 hours misses the target of 80%: 0% from Mon 10:00.")
    ticks = chart(page, "Service level").layout["xaxis"]["ticktext"]
    assert ticks[:4] == ["Sat", "Sun", "Mon", "Tue"]
    assert not re.search(r"(?i)day \d", bare_html(page))


def test_a_week_after_a_warm_up_needs_no_numbers_for_its_days():
    page = saved(WEEK.replace("first_day: Saturday", "first_day: Saturday, warmup: 24, until: 192"))
    assert page.record.moment("day 8 10:00") == "Sat 10:00"


def test_rounds_that_start_on_different_weekdays_are_given_none():
    page = saved("""
        time_unit: h
        sources: {In: {interarrival: 1, to: Desk}}
        stations:
          Desk: {servers: "timetable([1, 2], every=36, repeat=72)", service: 0.5, target_wait: 1}
        run: {clock: "00:00", first_day: Monday, until: 288}
    """)
    assert chart(page, "Service level").layout["xaxis"]["ticktext"] == ["Day 1", "Day 2", "Day 3"]


def test_a_table_shows_each_figure_in_the_unit_of_its_heading():
    table = next(own for own in blocks(saved(TWO_CLASSES), Table) if "By class" in own.caption)
    sales = {
        full_cell(h).text: full_cell(c).text
        for h, c in zip(table.headers, table.rows[0], strict=True)
    }
    assert (sales["Average wait (s)"], sales["Average time spent (s)"]) == ("22.5", "52.5")


@pytest.mark.parametrize(
    ("figure", "unit", "shown"),
    [
        ((0.10007, 0.09997, 0.10017), "share", ("10.0%", "9.9 to 10.1%")),
        ((0.99971, 0.99969, 0.99973), "share", ("99.97%", "99.96 to 99.98%")),
        ((1803.6, 1802.3, 1804.9), "count", ("1,804", "1,802 to 1,805")),
        ((4.2, 3.7, 4.7), "time", ("4.2", "3.7 to 4.7")),
    ],
)
def test_a_page_has_three_digits_and_never_narrows_an_interval_to_get_them(figure, unit, shown):
    assert full_cell(Measured(Estimate(*figure), unit)) == shown


def test_jobs_that_are_still_there_at_closing_do_not_seem_lost():
    page = saved("""
        time_unit: min
        sources: {In: {times: [0, 470], to: Desk}}
        stations: {Desk: {service: 30}}
        run: {clock: "08:00", until: "16:00"}
    """)
    assert ("Jobs finished by 16:00", "1") in [own[:2] for own in page.tiles()]


@pytest.mark.parametrize(
    ("run", "label", "jobs"),
    [
        ("{until: 48, replications: 50, seed: 1}", "in 48 hours", 288),
        ("{seed: 1}", "in 24 hours", 144),
    ],
)
def test_a_desk_that_closes_has_a_count_and_says_that_averages_include_the_night(run, label, jobs):
    page = saved(f"""
        time_unit: h
        sources: {{In: {{rate: "timetable([0, 18, 0], every=8, repeat=24)", to: Desk}}}}
        stations: {{Desk: {{service: 0.01}}}}
        run: {run}
    """)
    tiles = dict(own[:2] for own in page.tiles())
    assert float(tiles[f"Jobs finished {label}"]) == pytest.approx(jobs, rel=0.05)
    assert "including the closed ones" in " ".join(blocks(page, str))


@pytest.mark.parametrize(("night", "is_closed"), [("2, 0, 2", False), ("2, 0, 0", True)])
def test_hours_are_closed_only_if_no_source_is_open(night, is_closed):
    page = saved(f"""
        sources:
          Day: {{rate: "timetable([0, 5, 0], every=8, repeat=24)", to: Desk}}
          Night: {{rate: "timetable([{night}], every=8, repeat=24)", to: Desk}}
        stations: {{Desk: {{service: 0.01}}}}
        run: {{until: 24, replications: 2}}
    """)
    assert bool(page.closed_hours()) == is_closed


def test_columns_and_titles_are_in_a_planners_words():
    page = saved(
        TWO_CLASSES.replace("service: 0.5", "service: 0.5\n        uses: PC") + "    pools: {PC: 2}"
    )
    headers = {full_cell(own).text for table in blocks(page, Table) for own in table.headers}
    assert {"Units in the pool", "Departures in a run"} <= headers
    assert in_full(Address("Desk[vip]", "wait")) == "Average wait for ‘vip’ at Desk"
    assert in_full(Address("Desk[2]", "wait")) == "Average wait at Desk[2]"
