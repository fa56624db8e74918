"""The charts of a run."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, axis, bars, label, line, named_axis
from sojourn.render.page import View
from sojourn.render.time_axis import TimeAxis
from sojourn.render.words import Units, percent, title, unit_kind
from sojourn.statistics.digits import exact_figure, figure
from sojourn.studies.common.old_reader import NO_FIGURE, split_address
from sojourn.studies.run.old_reader import SavedRun

SERVER_STATES = {
    "utilization": ("Serving", charts.BLUE),
    "blocked": ("Blocked", charts.ORANGE),
    "unavailable": ("Away or broken", charts.INK),
    "idle": ("Idle", charts.PALE),
}


def subject_name(subject: str) -> str:
    return "the whole system" if subject == SYSTEM else subject


def distribution(run: SavedRun, address: str) -> View:
    (subject, metric), found, units = (
        split_address(address),
        run.distributions[address],
        Units(run.time_unit),
    )
    times = [float(f"{found.step * index:.12g}") for index in range(len(found.within))]
    what, at_once = "Wait" if metric == "wait" else "Time spent", found.within[0]
    ranges = [f"{figure(low)} to {figure(high)}" for low, high in pairwise(times)]
    histogram = bars(
        "Share of jobs",
        [(low + high) / 2 for low, high in pairwise(times)],
        [high - low for low, high in pairwise(found.within)],
        hovertext=ranges,
        hoverinfo="text+y",
    )
    along = axis(units.heading(metric, what), from_zero=True)
    made = [
        Chart(
            "How long they waited, for the jobs that had to"
            if metric == "wait"
            else "How long jobs took",
            [histogram],
            {"xaxis": along, "yaxis": axis("Share of all jobs served", is_share=True)},
        ),
        Chart(
            f"The share that {'waited' if metric == 'wait' else 'took'} no longer than a given time",
            [line("Share of jobs", times, found.within)],
            {"xaxis": along, "yaxis": axis(is_share=True, range=[0, 1.02])},
        ),
    ]
    said = (
        [f"Of the jobs that were served, {percent(at_once)} started at once."]
        if metric == "wait"
        else []
    )
    for level in (95, 99):
        if (tail := run.estimates.get(f"{address}_p{level}")) and tail.value:
            said.append(
                f"One in {100 // (100 - level)} took more than {units.in_words(tail, metric)}."
            )
    if metric == "wait":
        said = [sentence.replace("took", "waited") for sentence in said]
    place = (
        f"{what} {'in' if run.subjects[subject].kind == 'system' else 'at'} {subject_name(subject)}"
    )
    return View(place, made if ranges else [], " ".join(said))


def has_series(run: SavedRun, address: str) -> bool:
    return any(
        address in each.estimates and each.estimates[address].value is not None
        for each in run.intervals
    )


def over_time(run: SavedRun, address: str) -> Chart:
    metric, units = split_address(address)[1], Units(run.time_unit)
    time, figures = (
        TimeAxis.of(run.intervals, units),
        [each.estimates.get(address, NO_FIGURE) for each in run.intervals],
    )
    band, middle = charts.banded(
        title(metric), time.middles, figures, shape="hvh" if metric == "servers" else "linear"
    )
    traces, along = [band, time.traced(middle)], time.axis
    words = "Arrivals in each interval" if metric == "arrivals" else None
    up = axis(is_share=unit_kind(metric) == "share", from_zero=True)
    return Chart(
        units.heading(metric, words),
        traces,
        {"xaxis": along, "yaxis": up, "showlegend": False, "height": 230},
    )


def server_time(run: SavedRun, names: Sequence[str]) -> Chart:
    shares = {
        state: [run.value(name, state) or 0.0 for name in names]
        for state in list(SERVER_STATES)[:-1]
    }
    shares["idle"] = [max(1 - sum(own), 0.0) for own in zip(*shares.values(), strict=True)]
    traces = [
        bars(words, charts.short(shares[state]), [], colour, orientation="h")
        | {
            "y": list(range(len(names))),
            "hovertext": [label(name) for name in names],
            "hoverinfo": "text+x+name",
        }
        | {
            "text": [f"{share:.0%}" if share >= 0.06 else "" for share in shares[state]],
            "textposition": "inside",
        }
        | {"insidetextanchor": "middle", "textangle": 0}
        for state, (words, colour) in SERVER_STATES.items()
        if any(shares[state])
    ]
    layout = {
        "barmode": "stack",
        "bargap": 0.25,
        "showlegend": True,
        "height": 80 + len(names) * (36 if len(names) < 10 else 22),
        "xaxis": axis(is_share=True, range=[0, 1.02]),
        "yaxis": named_axis(names, range=[len(names) - 0.5, -0.5]),
    }
    return Chart("Shares of the time on duty", traces, layout)


def spread(run: SavedRun, address: str) -> View:
    assert run.spreads is not None
    (subject, metric), found, units = (
        split_address(address),
        run.spreads[address],
        Units(run.time_unit),
    )
    kind = unit_kind(metric)
    edges = [found.start + found.step * index for index in range(len(found.counts) + 1)]
    is_each_whole = kind == "count" and found.step == 1
    places = [low if is_each_whole else (low + high) / 2 for low, high in pairwise(edges)]
    trace = bars(
        "Replications", [float(f"{place:.12g}") for place in places], found.counts, charts.SKY
    )
    layout = {"xaxis": axis(units.heading(metric), kind == "share"), "yaxis": axis("Replications")}
    if (overall := run.value(subject, metric)) is not None:
        layout |= charts.rule(overall, "overall")
    least, low, middle, high, most = (
        exact_figure(float(f"{each:.{3 + (kind == 'count')}g}"), kind) for each in found.percentiles
    )
    unit = f" {units.of(metric)}".rstrip()
    remark = f"From {least} to {most}{unit}, with a median of {middle}."
    if sum(found.counts) >= 20:
        remark += f" Nine replications in ten lay between {low} and {high}."
    return View(
        address,
        [Chart(f"{title(metric)}: {subject_name(subject)}", [trace], layout)],
        remark,
        subject,
    )


def warm_up(run: SavedRun, subject: str) -> Chart:
    assert run.pilot is not None
    jobs, warmup = run.pilot.jobs[subject], run.window.start
    factor, unit = Units(run.time_unit).natural_time(run.pilot.interval * len(jobs))
    times = charts.short(
        [(index + 0.5) * run.pilot.interval * factor for index in range(len(jobs))]
    )
    layout = {
        "xaxis": axis(f"Time ({unit})" if unit else "Time", from_zero=True),
        "yaxis": axis(from_zero=True),
    }
    layout |= charts.rule(warmup * factor, "end of the warm-up")
    return Chart(
        f"Jobs present in the pilot runs: {subject_name(subject)}",
        [line("Jobs", times, jobs)],
        layout,
    )
