"""Charts of a timetable and its figures, each beside the timetable that the model came with."""

from __future__ import annotations

from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.time_axis import TimeAxis
from sojourn.render.units import Units
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.record import Staffing, TeamTimetable
from sojourn.studies.staff.wording import figure_in, figure_title, page_units

NEW, OLD = "This timetable", "Before"


def _time_axis(staffing: Staffing) -> TimeAxis:
    return TimeAxis.of(staffing.intervals, Units(staffing.time_unit), staffing.first_weekday)


def team_charts(staffing: Staffing) -> list[Chart]:
    """Each team's servers."""
    time = _time_axis(staffing)
    return [_servers_chart(staffing, team, time) for team in staffing.teams]


def figure_charts(staffing: Staffing) -> list[Chart]:
    """The required figures, and then the others."""
    time, units = _time_axis(staffing), page_units(staffing)
    targets = {need.address: need.target for need in staffing.requirements}
    addresses = sorted(staffing.addresses, key=lambda address: address not in targets)
    return [_figure_chart(staffing, time, units, own, targets.get(own)) for own in addresses]


def _servers_chart(staffing: Staffing, team: TeamTimetable, time: TimeAxis) -> Chart:
    has_roster = team.rostered != team.servers
    name = "At work" if has_roster else NEW
    traces = [time.traced(charts.bars(name, time.middles, team.servers, charts.SKY))]
    if has_roster:
        traces += time.steps("Rostered", team.rostered)
    if team.before:
        traces += time.steps(OLD, team.before, charts.RED, dash="dash")
    layout = {"xaxis": time.axis, "yaxis": axis(from_zero=True), "showlegend": len(traces) > 1}
    words = staffing.words.at(team.name)
    is_named = team.name.lower() == words.server.many.lower()
    title = words.say("Servers on duty") + f": {team.name}" * (not is_named)
    return Chart(title, traces, layout)


def _figure_chart(
    staffing: Staffing, time: TimeAxis, units: Units, address: Address, target: float | None
) -> Chart:
    timetables = {NEW: [figure_in(each, address) for each in staffing.intervals]}
    if staffing.before and address.metric != "arrivals":
        timetables[OLD] = [figure_in(each, address) for each in staffing.before.intervals]
    traces = []
    for index, (name, intervals) in enumerate(timetables.items()):
        figures = [units.scaled(own, address) for own in intervals]
        band, middle = charts.banded(name, time.middles, figures, index)
        traces += [band, time.traced(middle)]
    up = axis(is_share=address.unit == "share", from_zero=True)
    layout = {"xaxis": time.axis, "yaxis": up, "showlegend": len(timetables) > 1}
    if target is not None:
        layout |= charts.rule(target * units.scale(address).factor, "target", upright=False)
    return Chart(figure_title(staffing, units, address), traces, layout)
