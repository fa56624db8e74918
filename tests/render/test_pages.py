"""Every kind of report in a real browser."""

import json

import pytest

from browser import NARROW
from reports import BOLD, COMMANDS, MODEL, RED, SCRIPT, made
from support import command


def opened(tab, tmp_path, html):
    path = tmp_path / "report.html"
    path.write_text(html, encoding="utf-8")
    tab.page.goto(path.as_uri())
    tab.page.wait_for_selector(".main-svg, header .tiles")
    return tab.page


@pytest.mark.parametrize("kind", COMMANDS)
def test_it_opens_offline_on_a_narrow_screen_and_names_stay_text(kind, tab, tmp_path):
    tab.page.set_viewport_size(NARROW)
    page = opened(tab, tmp_path, made(kind).html)
    assert BOLD in page.inner_text("header")
    assert page.locator("body b, body img").count() == 0
    assert page.locator("figure").count() == page.locator("figure .js-plotly-plot").count()
    assert page.locator("figure").count() > 0 or kind == "solve"
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]
    for summary in page.locator(".numbers summary").all():
        summary.press("Enter")
    page.wait_for_selector("td" if kind == "solve" else ".numbers td")
    assert "undefined" not in page.inner_text("main") and "NaN" not in page.inner_text("main")
    assert tab.errors == [] and tab.network_requests == []


def test_names_stay_text_in_charts_and_the_keyboard_picks_a_view(tab, tmp_path):
    page = opened(tab, tmp_path, made("run").html)
    assert page.inner_text("h1") == MODEL["name"]
    assert page.locator(
        "section:has(h2:text-is('Server time')) .ytick text"
    ).all_text_contents() == [BOLD, SCRIPT, RED]
    section = page.locator("section:has(h2:text-is('Over time'))")
    assert section.locator("figcaption").all_inner_texts()[:1] == ["Service level"]
    for _ in range(30):
        page.keyboard.press("Tab")
        if section.locator("select:focus").count():
            break
    page.keyboard.press("End")
    assert section.locator("figcaption").all_inner_texts()[0] == "Jobs present"
    assert tab.errors == []


def test_fifty_stations_stay_legible(tab, tmp_path):
    stations = {
        f"Step {i}": {"service": "exponential(mean=0.5)", "to": f"Step {i + 1}"} for i in range(50)
    }
    stations["Step 49"]["to"] = "exit"
    model = {
        "sources": {"In": {"rate": 1, "to": "Step 0"}},
        "stations": stations,
        "run": {"until": 50},
    }
    (tmp_path / "line.yaml").write_text(json.dumps(model))
    options = "--replications", 2, "--seed", 1, "--jobs", 1, "--report", tmp_path / "line.html"
    assert command("run", tmp_path / "line.yaml", *options).status == 0
    page = opened(tab, tmp_path, (tmp_path / "line.html").read_text(encoding="utf-8"))
    heights = page.eval_on_selector_all(
        ".diagram g text", "all => all.map(t => t.getBoundingClientRect().height)"
    )
    assert len(heights) > 100 and min(heights) >= 10
    assert page.locator(".ytick text:text-matches('^Step')").count() == 50
    assert tab.errors == []
