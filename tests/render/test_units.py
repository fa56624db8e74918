"""A figure on a page, times the unit that the page gives it, is the figure in the record.

One model is run with several names for its unit of time. The records are the same, and the page for
a unit that Sojourn doesn't know converts nothing. Every other page is read against that one.
"""

import functools
import random
import re
from dataclasses import fields, is_dataclass

import pytest

import sojourn
from sojourn.render.charts import Chart
from sojourn.render.page import Facts, Listing, Measured, Table, Tile, full_cell
from sojourn.render.units import Units
from sojourn.statistics.intervals import Estimate
from sojourn.studies.run.worst_hours import percent_beside
from sojourn.studies.staff import tables
from sojourn.studies.staff.timetable_charts import figure_charts
from sojourn.studio.figures import Baseline, figures, verdicts
from support import model

SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "day": 86400}
SECONDS |= {"second": 1, "minute": 60, "hour": 3600}
UNIT = r"(per\s)?(ms|seconds?|minutes?|hours?|days?|min|s|h|ticks?|time units|unit of time)\b"
NUMBER = r"(?<![\w.:#-])[-−+]?\d[\d,]*(?:\.\d+)?(?![\w:])"


def network(unit, size, is_steady=False):
    """Its times are about `size`, and those of one scenario a thousand times less."""
    ending = "" if is_steady else f", until: {120 * size}"
    measures = f"""
        measures:
          slow: {{per_job: job.waited > 0, at: Desk}}
          held: {{per_job: job.waited + {size}, at: Desk, unit: {unit or "tick"}}}"""
    return model(f"""
        {f"time_unit: {unit}" if unit else ""}
        parameters: {{staff: 2, work: {1.7 * size}}}
        sources: {{In: {{rate: {1 / size}, to: Desk{ending}}}}}
        stations:
          Desk: {{servers: staff, service: exponential(mean=work), target_wait: {size}, to: Till}}
          Till: {{service: exponential(mean={size / 900})}}
        scenarios: {{more: {{staff: 3}}, instant: {{work: {1.7 * size / 1000}}}}}
        run: {{seed: 1, replications: 12{"" if is_steady else f", every: {40 * size}"}}}
        {"" if is_steady else measures}
    """)


STUDIES = {
    "run": lambda unit, size: sojourn.run(network(unit, size), jobs=1),
    "solve": lambda unit, size: sojourn.solve(network(unit, size, is_steady=True)),
    "compare": lambda unit, size: sojourn.compare(network(unit, size), jobs=1),
    "sweep": lambda unit, size: sojourn.sweep(
        network(unit, size), {"work": [size / 500, size, 3 * size]}, jobs=1
    ),
    "optimize": lambda unit, size: sojourn.optimize(
        model_without_replications(unit, size),
        vary={"staff": [2, 3, 4]},
        maximize="Desk.utilization",
        require=[f"Desk.wait <= {size}", f"Desk.throughput >= {0.5 / size}"],
        precision="10%",
        jobs=1,
    ),
}


def model_without_replications(unit, size):
    made = network(unit, size)
    made.run.replications = None
    return made


@functools.cache
def result_of(study, unit, size):
    return STUDIES[study](unit, size)


def factors(text, unit):
    """To the model's unit, from each that the text names."""
    for per, name in re.findall(rf"(?<!\w){UNIT}", text):
        length = SECONDS.get(name) or SECONDS.get(name.removesuffix("s"))
        factor = length / SECONDS[unit] if length and unit in SECONDS else 1.0
        yield 1 / factor if per else factor


def heading_factor(heading, unit):
    stated = re.findall(r"\(([^()]*)\)", heading) + re.findall(r"(?:Jobs|finished) per .*", heading)
    return next(factors(" ".join(stated), unit), None)


def readings(text, unit, context=None):
    """For each number, what it may stand for in the model's unit: a value, and its last digit."""
    for found in re.finditer(rf"({NUMBER})( (?:jobs )?{UNIT})?", text):
        digits = found[1].replace(",", "").replace("−", "-")
        whole, _, decimals = digits.partition(".")
        zeros = len(whole) - len(whole.rstrip("0")) if float(digits) else 0
        step = 10.0 ** (-len(decimals) if decimals else zeros)
        own = [*factors(found[2] or "", unit)] or ([context] if context else None)
        yield [(float(digits) * f, step * f) for f in own or [1.0, *factors(text, unit)]]


def said(block, unit):
    """Each piece of text or row of a chart's data, with its readings."""
    if isinstance(block, Table):
        headers = [full_cell(own).text for own in block.headers]
        for row in block.rows:
            for header, entry in zip(headers, row, strict=True):
                context = heading_factor(f"{header} {full_cell(row[0]).text}", unit)
                is_figure = isinstance(entry, Measured)
                for text in full_cell(entry):
                    yield f"{header}: {text}", [*readings(text, unit, context or 1.0 * is_figure)]
    elif isinstance(block, Tile):
        context = heading_factor(block.label, unit) or next(factors(block.value, unit), 1.0)
        yield str(block), [*readings(f"{block.value}\n{block.detail}", unit, context)]
    elif isinstance(block, Chart):
        yield from plotted(block, unit)
    elif isinstance(block, str):
        yield block, [*readings(block, unit)]
    elif is_dataclass(block) and not isinstance(block, Listing | Facts):
        yield from said([getattr(block, own.name) for own in fields(block)], unit)
    elif isinstance(block, list | tuple):
        for own in block:
            yield from said(own, unit)


def plotted(chart, unit):
    """The chart's title gives the unit of the axis that its figures lie along."""
    for trace in chart.data:
        main = "x" if trace.get("orientation") == "h" else "y"
        for side in "xy":
            heading = chart.layout.get(f"{side}axis", {}).get("title", {}).get("text", "")
            factor = heading_factor(heading + chart.title * (side == main), unit) or 1.0
            values = [*trace.get(side, ()), *trace.get(f"error_{side}", {}).get("array", ())]
            values += [end for ends in trace.get("customdata", ()) for end in ends] * (side == main)
            rules = (own for own in chart.layout.get("shapes", ()))
            values += [own[f"{side}0"] for own in rules if own[f"{side}0"] == own[f"{side}1"]]
            numbers = [own * factor for own in values if isinstance(own, int | float)]
            yield f"{chart.title}, {side}", [[(own, 1e-5 * abs(own))] for own in numbers]


def require_the_same(converted, plain):
    checked = 0
    for (text, found), (raw, expected) in zip(converted, plain, strict=True):
        assert len(found) == len(expected), (text, raw)
        for ways, (truth, *_) in zip(found, expected, strict=True):
            assert any(abs(value - truth[0]) <= step + truth[1] for value, step in ways), (
                text,
                raw,
            )
            checked += 1
    assert checked > 10


def report(result, unit):
    page = result.page()
    return said([page.answer(), [*page.findings()], page.tiles(), page.sections()], unit)


# Each unit meets times that are small and large for it.
@pytest.mark.parametrize("size", [0.02, 3000])
@pytest.mark.parametrize("study", STUDIES)
def test_a_report_in_any_unit_says_what_one_without_conversions_does(study, size):
    plain = [*report(result_of(study, "tick", size), "tick")]
    for unit in ["ms", "s", "min", "h", "day", None]:
        require_the_same(report(result_of(study, unit, size), unit), plain)


@pytest.mark.parametrize("unit", ["ms", "s", "min", "h", "day", "tick", None])
@pytest.mark.parametrize("size", [0.02, 3000])
def test_the_studio_shows_the_record_its_baseline_and_the_change(unit, size):
    comparison = result_of("compare", unit, size)
    before, now = comparison.results["baseline"], comparison.results["more"]
    baseline = Baseline.model_construct(time_unit=unit, estimates=before.estimates)
    changes, checked = verdicts(comparison, now), 0

    def require(text, context, truth):
        ((value, step), *_), *_ = readings(text, unit, context)
        truth *= 100 if "%" in text or " pt" in text else 1
        assert abs(value - truth) <= step, text

    for table in figures(now, baseline)["tables"]:
        for row in table["rows"]:
            for column, cell in zip(table["columns"], row["cells"], strict=True):
                if cell and (address := cell.get("address")):
                    context = next(factors(column["unit"], unit), 1.0)
                    require(cell["value"], context, now[address].value)
                    require(cell["before"], context, before[address].value)
                    if address in changes:
                        gap = comparison.differences["more"][address].value
                        require(changes[address]["detail"], 1.0, gap)
                    checked += 1
    assert checked > 10


@pytest.mark.parametrize("study", STUDIES)
def test_a_workbook_keeps_the_models_unit(study):
    def cells(unit):
        result = result_of(study, unit, 3000)
        return [(own.headers, [*own.rows]) for own in result._shown_by("sheets").sheets(result)]

    assert re.sub(r"\bms\b", "tick", str(cells("ms"))) == str(cells("tick"))


def test_a_staffings_figures_are_in_the_units_of_their_headings():
    def shown(unit):
        network = model_without_replications(unit, 0.02)
        question = {"station": "Desk", "every": 0.8, "require": "Desk.wait <= 0.01"}
        staffing = sojourn.staff(network, **question, replications=20, jobs=1)
        day = tables.whole_day_table(staffing, "day", is_brief=False)
        blocks = [*tables.interval_tables(staffing), *day, *figure_charts(staffing)]
        return said([*blocks, staffing.page().tiles()[-1]], unit)

    plain = [*shown("tick")]
    for unit in "s", "min", "day":
        require_the_same(shown(unit), plain)


def number(text):
    return float(re.search(NUMBER, text)[0].replace(",", ""))


def test_rounding_keeps_a_figure_on_its_side_of_the_target():
    rng = random.Random(1)
    for _ in range(2000):
        target = rng.choice([0.8, 0.95, 0.999, 0.9995, round(rng.uniform(0.01, 0.99), 4)])
        gap = rng.choice([-1, 1]) * 10 ** rng.uniform(-7, -3.4)
        half = abs(gap) * rng.choice([0, 0.1, 0.9])
        found = Estimate(target + gap, target + gap - half, target + gap + half)
        units = Units("min")
        texts = [
            percent_beside(found.value, target),
            units.tile("", found, "share", target).value,
            full_cell(Measured(found, "share", decimals=1, target=target)).text,
            *units.apart([found], "share", [target]),
        ]
        for text in texts:
            assert (number(text) - round(100 * target, 9)) * gap > 0, (texts, found)


def test_a_comparison_shows_a_small_but_clear_change():
    changes = {"quicker": {"work": 1.6999}}
    answer = (
        sojourn.compare(network("min", 1), changes, metrics="Desk.response", jobs=1).page().answer()
    )
    before, after = re.search(r"lowers .* from (.*) to (.*)", answer).groups()
    assert number(before) > number(after)


def test_figures_in_one_sentence_keep_their_order():
    rng = random.Random(2)
    for _ in range(2000):
        low = 10 ** rng.uniform(-4, 5)
        values = low, low * (1 + 10 ** rng.uniform(-6, 3))
        halves = (own * 10 ** rng.uniform(-4, 0.5) for own in values)
        found = [Estimate(own, own - h, own + h) for own, h in zip(values, halves, strict=True)]
        unit = rng.choice(["ms", "s", "min", "h", "day", "tick", None])
        texts = Units(unit).apart(found, "time")
        assert number(texts[0]) < number(texts[1]), texts
        for text, own in zip(texts, values, strict=True):
            (((value, step), *_),) = readings(text, unit)
            assert abs(value - own) <= step, (text, own, unit)
