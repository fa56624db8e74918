"""Charts of a timetable and its figures, each beside the timetable that the model came with."""

from __future__ import annotations

from dataclasses import replace

from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.time_axis import TimeAxis
from sojourn.render.units import Units
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.record import Staffing, TeamTimetable
from sojourn.studies.staff.wording import moment_text

NEW, OLD = "This timetable", "Before"


def timetable_charts(staffing: Staffing) -> list[Chart]:
    """Each team's servers, then the required figures, and then the others."""
    named = [replace(own, label=moment_text(staffing, own.label)) for own in staffing.intervals]
    time = TimeAxis.of(named, Units(staffing.time_unit, words=staffing.words))
    targets = {need.address: need.target for need in staffing.requirements}
    addresses = sorted(staffing.addresses, key=lambda address: address not in targets)
    figures = (_figure_chart(staffing, time, each, targets.get(each)) for each in addresses)
    return [*(_servers_chart(staffing, team, time) for team in staffing.teams), *figures]


def _servers_chart(staffing: Staffing, team: TeamTimetable, time: TimeAxis) -> Chart:
    has_roster = team.rostered != team.servers
    traces = [charts.bars("At work" if has_roster else NEW, time.middles, team.servers, charts.SKY)]
    if has_roster:
        traces.append(charts.line("Rostered", time.middles, team.rostered, shape="hvh"))
    if team.before:
        traces.append(
            charts.line(OLD, time.middles, team.before, charts.RED, dash="dash", shape="hvh")
        )
    layout = {"xaxis": time.axis, "yaxis": axis(from_zero=True), "showlegend": len(traces) > 1}
    words = staffing.words.at(team.name)
    is_named = team.name.lower() == words.server.many.lower()
    title = words.say("Servers on duty") + f": {team.name}" * (not is_named)
    return Chart(
        title,
        list(map(time.traced, traces)),
        layout,
    )


def _figure_chart(
    staffing: Staffing, time: TimeAxis, address: Address, target: float | None
) -> Chart:
    timetables = {NEW: [each.estimates for each in staffing.intervals]}
    if staffing.before and address.metric != "arrivals":
        timetables[OLD] = [each.estimates for each in staffing.before.intervals]
    traces = []
    for index, (name, intervals) in enumerate(timetables.items()):
        figures = [own.get(address, Estimate(None)) for own in intervals]
        band, middle = charts.banded(name, time.middles, figures, index)
        traces += [band, time.traced(middle)]
    up = axis(is_share=address.unit == "share", from_zero=True)
    layout = {"xaxis": time.axis, "yaxis": up, "showlegend": len(timetables) > 1}
    if target is not None:
        layout |= charts.rule(target, "target", upright=False)
    return Chart(
        Units(staffing.time_unit, words=staffing.words).label(address).full, traces, layout
    )
