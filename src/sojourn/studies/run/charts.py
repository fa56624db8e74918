"""The charts of a run."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, axis, bars, label, line
from sojourn.render.page import View
from sojourn.render.phrases import percent, title
from sojourn.render.units import Units
from sojourn.statistics.digits import exact_figure, figure, parts
from sojourn.statistics.measuring.address import Address
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import whose

SERVER_STATES = {
    "utilization": ("Serving", charts.BLUE),
    "wasted": ("Serving jobs that timed out", charts.PURPLE),
    "setup": ("Setting up", charts.SKY),
    "blocked": ("Blocked", charts.ORANGE),
    "unavailable": ("Unavailable", charts.INK),
    "idle": ("Idle", charts.PALE),
}


def _subject_name(subject: str) -> str:
    return "the whole system" if subject == SYSTEM else subject


def distribution(run: Result, address: Address, units: Units) -> View:
    """How long jobs waited or stayed: a histogram, and the share within each time."""
    found, factor = run.details.distributions[address], units.scale(address).factor
    what, is_wait = address.definition.percentiles_of.capitalize(), address.metric == "wait"
    say = run.words.say
    verb = "waited" if is_wait else "had" if address.measure else "took"
    what = address.measure.title if address.measure else what
    steps = range(len(found.within))
    times = [float(f"{(found.start + found.step * k) * factor:.12g}") for k in steps]
    headings = (
        say("How long they waited, for the jobs that had to" if is_wait else "How long jobs took"),
        f"The share that {verb} no longer than a given time",
    )
    if address.measure:
        headings = say("{}, job by job", what), "The share that had no more than a given value"
    ranges = [f"{figure(low)} to {figure(high)}" for low, high in pairwise(times)]
    histogram = bars(
        say("Share of jobs"),
        [(low + high) / 2 for low, high in pairwise(times)],
        [high - low for low, high in pairwise(found.within)],
        hovertext=ranges,
        hoverinfo="text+y",
    )
    along = axis(units.titled(what, address), from_zero=True)
    among = "measured" if address.measure else "served"
    made = [
        Chart(
            headings[0],
            [histogram],
            {"xaxis": along, "yaxis": axis(say("Share of all jobs {}", among), is_share=True)},
        ),
        Chart(
            headings[1],
            [line(say("Share of jobs"), times, found.within)],
            {"xaxis": along, "yaxis": axis(is_share=True, range=[0, 1.02])},
        ),
    ]
    said = [say("Of the jobs that were served, {} started at once.", percent(found.within[0]))]
    said *= is_wait
    tails = {level: run.get(Address(address.subject, address.metric, level)) for level in (95, 99)}
    sharing = units.sharing(tail.value for tail in tails.values() if tail)
    for level, tail in tails.items():
        if tail and tail.value:
            time = sharing.in_words(tail, address.unit)
            if address.metric in units.scales and not address.measure:  # as on the axis
                time = f"{parts(tail.times(factor), most=3)[0]} {units.scale(address).name}"
            said.append(f"One in {100 // (100 - level)} {verb} more than {time}.")
    place = what if address.measure else f"{what} {whose(run, address.subject)}"
    return View(place, made if ranges else [], " ".join(said))


def with_servers(run: Result) -> list[str]:
    """The subjects whose time `server_time` can divide up."""
    names = run.of_kind("station", "server", "pool")
    return [name for name in names if run.value(name, "utilization") is not None]


def server_time(run: Result, names: Sequence[str], among: Sequence[str] = ()) -> Chart:
    """A bar for each subject, divided by what its servers were doing.

    `among` are all the subjects, if other charts show the rest.
    """
    measured = list(SERVER_STATES)[:-1]
    shares = {state: [run.value(name, state) or 0.0 for name in names] for state in measured}
    pairs = zip(shares["utilization"], shares["wasted"], strict=True)
    shares["utilization"] = [max(busy - wasted, 0.0) for busy, wasted in pairs]
    shares["idle"] = [max(1 - sum(own), 0.0) for own in zip(*shares.values(), strict=True)]
    style = {
        "y": list(range(len(names))),
        "hovertext": [label(name) for name in names],
        "hoverinfo": "text+x+name",
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
    }
    traces = []
    for state, (words, colour) in SERVER_STATES.items():
        if any(own := shares[state]):
            text = [f"{share:.0%}" if share >= 0.06 else "" for share in own]
            traces += [
                bars(
                    run.words.say(words), charts.short(own), [], colour, orientation="h", text=text
                )
                | style
            ]
    layout = {
        "barmode": "stack",
        "bargap": 0.25,
        "showlegend": True,
        "xaxis": axis(is_share=True, range=[0, 1.02]),
    } | charts.named_rows(names, 36 if len(names) < 10 else 22, 80, among)
    return Chart("Shares of the time on duty", traces, layout)


def spread(run: Result, address: Address, units: Units) -> View:
    """A histogram of one figure over the replications."""
    assert run.details.spreads is not None
    found, unit, (factor, name) = run.details.spreads[address], address.unit, units.scale(address)
    edges = [(found.start + found.step * index) * factor for index in range(len(found.counts) + 1)]
    is_each_whole = unit == "count" and found.step == 1
    places = [low if is_each_whole else (low + high) / 2 for low, high in pairwise(edges)]
    places = [float(f"{place:.12g}") for place in places]
    along = axis(units.titled(title(address, run.words), address), unit == "share")
    layout = {"xaxis": along, "yaxis": axis("Replications")}
    if (overall := run[address].value) is not None:
        layout |= charts.rule(overall * factor, "overall")
    digits = 4 if unit == "count" else 3
    least, low, middle, high, most = (
        exact_figure(float(f"{each * factor:.{digits}g}"), unit) for each in found.percentiles
    )
    remark = f"From {least} to {most} {name}".rstrip() + f", with a median of {middle}."
    if sum(found.counts) >= 20:
        remark += f" Nine replications in ten lay between {low} and {high}."
    trace = bars("Replications", places, found.counts, charts.SKY)
    words = title(address, run.words) + f" {whose(run, address.subject)}" * (not address.measure)
    chart = Chart(words, [trace], layout)
    return View(words, [chart], remark, address.subject)


def warm_up(run: Result, subject: str) -> Chart:
    """The jobs present during the pilot, and the warm-up that was chosen from them."""
    pilot = run.details.pilot
    assert pilot is not None
    jobs = pilot.jobs[subject]
    factor, unit = Units(run.time_unit).natural_time(pilot.interval * len(jobs))
    times = charts.short([(index + 0.5) * pilot.interval * factor for index in range(len(jobs))])
    layout = {
        "xaxis": axis(f"Time ({unit})" if unit else "Time", from_zero=True),
        "yaxis": axis(from_zero=True),
    }
    layout |= charts.rule(run.details.window.start * factor, "end of the warm-up")
    words = run.words.say("Jobs present in the pilot runs: {}", _subject_name(subject))
    return Chart(words, [line(run.words.say("Jobs"), times, jobs)], layout)
