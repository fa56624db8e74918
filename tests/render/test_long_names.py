"""A report with many long names, on a phone and on paper."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sojourn
from sojourn.render.names import told_apart

NAMES = [
    f"Outpatient cardiology follow-up clinic, east wing, consulting room {n}" for n in range(25)
]
NAMES += [f"Radiology_and_imaging_department_north_campus_scanner_{n}_weekdays" for n in range(25)]
EDGES = """all => all.map((each) => {
  const { left, right } = each.getBoundingClientRect();
  return [left, right];
})"""
PIECES = st.sampled_from(["Ward ", "1", "2", "…", "(1)", "a long stretch of words ", "_"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(PIECES, min_size=1).map("".join), max_size=30), st.integers(16, 56))
def test_labels_fit_and_are_never_shared(names, most):
    labels = told_apart(names, most)
    assert len(set(labels.values())) == len(set(names))
    assert all(len(label) <= most for label in labels.values())


def test_a_label_keeps_the_part_that_differs():
    labels = told_apart(NAMES, 30)
    assert labels[NAMES[12]].startswith("Outpatient") and labels[NAMES[12]].endswith("room 12")
    assert "scanner_12" in labels[NAMES[37]]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    keys = {"service": "exponential(mean=0.6)", "target_wait": 1, "patience": 3, "capacity": 5}
    network = sojourn.Network(
        sojourn.Source("In", rate=1, to=NAMES[0]),
        *(
            sojourn.Station(name, to=to, unavailable=0.1, **keys)
            for name, to in zip(NAMES, [*NAMES[1:], "exit"], strict=True)
        ),
        time_unit="min",
    )
    path = tmp_path_factory.mktemp("long") / "report.html"
    sojourn.run(network, until=60, replications=3, seed=1, jobs=1).report(path, jobs=1)
    return path.as_uri()


def test_on_a_phone_names_stand_beside_their_figures_and_are_told_apart(tab, report):
    page = tab.page
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(report, timeout=120_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    frame = page.get_by_role("group", name="At each station")
    row = frame.locator("tbody tr").last.locator("> *")
    assert row.evaluate_all(EDGES)[2][1] <= 400
    frame.evaluate("frame => { frame.scrollLeft = frame.scrollWidth; }")
    name, *_, last = row.evaluate_all(EDGES)
    assert 0 <= name[0] < name[1] <= last[0] < last[1] <= 400
    boxes = page.eval_on_selector_all(
        ".diagram g",
        "all => all.map(g => [...g.querySelectorAll('[font-size=\"12.5\"]')]"
        ".map(t => t.textContent).join())",
    )
    assert len(set(boxes)) == 51
    labels = page.locator("section:has(h2:text-is('Server time')) .annotation-text")
    assert len(set(labels.all_text_contents())) == 50
    assert all(right <= 400 for _, right in labels.evaluate_all(EDGES))
    assert tab.errors == []


def test_on_a_laptop_every_column_is_in_sight(tab, report):
    page = tab.page
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(report, timeout=120_000)
    frame = page.get_by_role("group", name="At each station")
    frame.locator("table + table").first.wait_for()
    assert frame.evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    headers = [own for own in frame.locator("thead th").all_inner_texts() if own != "Station"]
    assert len(headers) == len(set(headers)) >= 11 and headers[-1].startswith("Throughput")


def test_on_paper_folds_are_open_and_nothing_is_cut_off(tab, report):
    page = tab.page
    page.goto(report, timeout=120_000)
    folded = page.locator("details:not([open], .numbers)")
    assert {"Every figure", "The model"} <= set(folded.locator("summary").all_text_contents())
    count = folded.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert folded.count() == 0
    ((left, right),) = page.locator("body").evaluate_all(EDGES)
    assert right - left <= (210 - 28) / 25.4 * 96 + 1  # A4, less the margins
    inside = page.locator("table, .main-svg, .diagram svg, pre").evaluate_all(EDGES)
    assert len(inside) > 20 and max(edge for _, edge in inside) <= right + 1
    assert page.locator("pre").evaluate("pre => pre.scrollWidth <= pre.clientWidth")
    pages = len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))
    assert 5 < pages <= 25
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folded.count() == count and tab.errors == []
