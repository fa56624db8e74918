"""What a fit shows of its distributions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from sojourn.errors import listing, shorten
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import Block, BriefBlock, Gallery, Table, View
from sojourn.render.phrases import counted
from sojourn.render.sheets import Quantity, Sheet
from sojourn.render.units import Units
from sojourn.statistics.digits import figure
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import ClassFit, PatienceFit, StationFit
from sojourn.studies.fit.stored import as_numbers
from sojourn.studies.fit.times.record import CandidateFit, ServiceFit, TimeFit
from sojourn.studies.fit.wording import headers

LONGEST_SHOWN = 50  # characters of a distribution; the model file has it in full
_TITLES = {
    "service": "Service time",
    "patience": "Patience",
    "pause": "Pause after a job",
    "ring": "Least wait",
    "gaps": "Gaps between arrivals",
}


class FittedTime(NamedTuple):
    """One of the distributions that were fitted, and whose it is."""

    kind: Literal["service", "patience", "pause", "ring", "gaps"]
    owner: str  # a station, a class at a station, or a source
    found: TimeFit | PatienceFit
    depends_on: tuple[str, ...] = ()  # if so, the model has a rule, and `found` only describes it

    @property
    def title(self) -> str:
        """Such as "Patience at Desk[vip]"."""
        return f"{_TITLES[self.kind]} at {self.owner}"


def fitted_times(fit: Fit) -> Iterator[FittedTime]:
    """Each station's distributions, and then the sources'."""
    for name, station in fit.stations.items():
        owners: dict[str, StationFit | ClassFit] = {name: station}
        owners |= {f"{name}[{job_class}]": own for job_class, own in station.per_class.items()}
        for (owner, own), job_class in zip(owners.items(), [None, *station.per_class], strict=True):
            if own.service:
                causes = _depends_on(station.service_rule, job_class)
                yield FittedTime("service", owner, own.service, causes)
            if own.patience:
                yield FittedTime("patience", owner, own.patience)
        if station.staffing.unavailable:
            yield FittedTime("pause", name, station.staffing.unavailable)
        if station.staffing.ring:
            yield FittedTime("ring", name, station.staffing.ring)
    yield from (FittedTime("gaps", name, own.gaps) for name, own in fit.sources.items() if own.gaps)


def _depends_on(found: ServiceFit | None, job_class: str | None) -> tuple[str, ...]:
    if found is None:
        return ()
    rule = found.class_rules.get(job_class, found.rule) if job_class else found.rule
    return (*rule.reads, *["the time"] * bool(found.factors))


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield from distributions(fit)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    if times := list(fitted_times(fit)):
        yield (
            "Where a distribution fits, its line follows the bars, and the dots lie along the "
            "diagonal."
        )
        yield Gallery("Show", [_plots(time, Units(fit.time_unit)) for time in times])
        yield from distributions(fit)
        yield all_candidates(times)


def distributions(fit: Fit) -> Iterator[Table]:
    """The service times and the patience that the model uses."""
    services, patiences = [], []
    for kind, owner, found, causes in fitted_times(fit):
        if isinstance(found, PatienceFit):
            means = figure(found.mean, digits=5), figure(found.naive_mean, digits=4)
            share = f"{found.abandoned:,} of {found.count:,}"
            patiences.append([owner, _chosen(found), share, *means])
        elif kind != "gaps":
            name = owner if kind == "service" else f"{owner}, {_TITLES[kind].lower()}"
            chosen = shorten(f"depends on {listing(causes)}", 60) if causes else _chosen(found)
            spread = figure(found.mean, digits=5), figure(found.sd, digits=5)
            services.append([name, chosen, f"{found.count:,}", *spread])
    if services:
        titles = headers("service", "distribution", "times", "mean", "sd")
        yield Table("Service times", titles, services, left=2)
    if patiences:
        titles = headers("patience", "distribution", "gave up", "mean if exponential", "their wait")
        yield Table("Patience", titles, patiences, left=2)


def _chosen(found: TimeFit | PatienceFit) -> str:
    if found.family == "empirical":
        return "empirical" + " (no candidate fits)" * bool(found.candidates)
    return found.expression if len(found.expression) <= LONGEST_SHOWN else found.family


def all_candidates(times: list[FittedTime]) -> Table:
    """For the report: every family that was tried for any time."""
    rows = [
        [
            time.title,
            each.expression + " (chosen)" * (each.family == time.found.family),
            *_scores(each),
        ]
        for time in times
        for each in time.found.candidates
    ]
    titles = ["Time", "Candidate", "BIC above the best", "Largest gap in probability", "Fits"]
    return Table("Every candidate", titles, rows, left=2, folded=True)


def _scores(candidate: CandidateFit) -> list[str]:
    bic = f"+{figure(candidate.bic, 0)}" if candidate.bic else "best"
    return [bic, f"{candidate.distance:.3f}", "yes" if candidate.fits else "no"]


def _plots(time: FittedTime, units: Units) -> View:
    found, plots = time.found, time.found.plots
    middles = charts.short([(low + high) / 2 for low, high in pairwise(plots.edges)])
    shares = [
        charts.bars("Log", middles, as_numbers(plots.observed_shares), charts.SKY),
        charts.line("Fitted", middles, as_numbers(plots.fitted_shares), charts.INK),
    ]
    observed, fitted = as_numbers(plots.observed_quantiles), as_numbers(plots.fitted_quantiles)
    reach = charts.short([0, max(filter(None, [*observed, *fitted]), default=1)])
    diagonal = charts.line("A perfect fit", reach, reach, charts.GREY, dash="dash", width=1)
    dots = charts.dots("Log", charts.short(fitted), observed, size=6)

    def timed(words: str) -> dict[str, object]:
        return axis(units.heading(words, "time"))

    histogram = Chart(
        f"{time.title}: histogram",
        shares,
        {"xaxis": timed("Time"), "yaxis": axis("Share of jobs", True), "height": 320},
    )
    axes = {"xaxis": timed("Fitted quantiles"), "yaxis": timed("The log's quantiles")}
    quantiles = Chart(
        f"{time.title}: Q-Q plot",
        [diagonal | {"hoverinfo": "skip"}, dots],
        {**axes, "showlegend": False, "height": 320},
    )
    remark = f"From {counted(found.count, 'value')}: {in_words(found)}."
    if time.depends_on:
        remark += f" That is all of them together. The model goes by {listing(time.depends_on)}."
    if time.kind == "patience":
        remark += " The log's side allows for jobs that were served before their patience ran out."
    return View(time.title, [histogram, quantiles], remark)


def in_words(found: TimeFit | PatienceFit) -> str:
    """A distribution, for a sentence."""
    if found.family == "empirical":
        return "the log's own values" + ", because no candidate fits" * bool(found.candidates)
    return shorten(found.expression, LONGEST_SHOWN)


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    times, unit = list(fitted_times(fit)), unit_name("time", fit.time_unit)
    yield Sheet(
        "Distributions",
        "Each time that was fitted. The mean of a patience is as if it were exponential",
        ["time", "of", "distribution", "count", f"mean ({unit})", f"sd ({unit})"],
        (
            [kind, owner, own.expression, own.count, Quantity(own.mean), Quantity(sd)]
            for kind, owner, own, _ in times
            for sd in [own.sd if isinstance(own, TimeFit) else None]
        ),
    )
    yield Sheet(
        "Candidates",
        "Every family that was tried, with its largest gap in probability from the log",
        ["time", "of", "candidate", "chosen", "BIC above the best", "largest gap", "fits"],
        (
            [kind, owner, each.expression, each.family == own.family, *scores, each.fits]
            for kind, owner, own, _ in times
            for each in own.candidates
            for scores in [(Quantity(each.bic), Quantity(each.distance))]
        ),
    )
