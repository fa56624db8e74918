"""Workbooks are written by XlsxWriter, and read back here by openpyxl."""

import datetime
import io
import json
import math
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import sojourn
from reports import BOLD, COMMANDS, FORMULA, MODEL, made
from sojourn.render import workbook
from sojourn.render.page import Page
from sojourn.render.sheets import Quantity, Sheet
from sojourn.studies.saved_results import workbook_of
from support import command

STORED = Path(__file__).parent.parent / "stored" / "0.1.0"


class Plain(Page):
    kind, title = "Report", "Model"

    def answer(self):
        return "=1+1"


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def written(*sheets):
    return opened(workbook.workbook_bytes(Plain(), sheets))


def records(sheet):
    headers, *rows = sheet.iter_rows()
    return [{head.value: cell for head, cell in zip(headers, row, strict=True)} for row in rows]


@pytest.fixture
def model_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.yaml").write_text(json.dumps(MODEL))
    return "model.yaml"


@pytest.mark.parametrize("kind", COMMANDS)
def test_every_study_has_its_answer_first_and_no_formula(kind):
    data = made(kind).data
    book = opened(workbook_of(data))
    front = dict(book.worksheets[0].values)
    assert book.sheetnames[0] == "Answer" and len(book.sheetnames) > 1
    assert front["Answer"].endswith(".") and front.get("Seed") == data["seed"]
    assert set(book.sheetnames[1:]) <= set(front)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} <= set("sndb")
    said = " ".join(str(cell.value) for cell in cells)
    assert all(note in said for note in data["notes"])


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_result_of_the_first_release_makes_a_workbook(kind, tmp_path):
    outcome = command("report", STORED / f"{kind}.json", "--xlsx", tmp_path / "old.xlsx")
    assert outcome.status == 0, outcome.err
    assert openpyxl.load_workbook(tmp_path / "old.xlsx").worksheets[1].max_row > 1
    assert outcome.out.count("Wrote") == 1


def test_a_runs_figures_are_those_of_its_json_to_the_last_bit(model_file):
    data = command("run", model_file, "--every", 30, "--json", "--xlsx", "run.xlsx").json
    book = openpyxl.load_workbook("run.xlsx")
    rows = {row["address"].value: row for row in records(book["Figures"])}
    assert rows.keys() == data["estimates"].keys()
    for address, own in data["estimates"].items():
        assert [rows[address][key].value for key in ("value", "low", "high")] == [
            own[key] for key in ("value", "low", "high")
        ]
    assert rows[f"{BOLD}.utilization"]["low"].number_format == "0.0%"
    assert "%" not in rows[f"{BOLD}.wait"]["value"].number_format
    assert any(address.startswith(FORMULA) for address in rows)
    waits = [own for own in records(book["By interval"]) if own["address"].value == f"{BOLD}.wait"]
    assert [own["from"].value for own in waits[:2]] == [datetime.time(9), datetime.time(9, 30)]
    assert waits[1]["value"].value == data["intervals"][1]["estimates"][f"{BOLD}.wait"]["value"]


def test_a_run_of_several_days_has_the_day_beside_the_time(model_file):
    longer = "--until", "2 day", "--every", "12h", "--replications", 2
    assert command("run", model_file, *longer, "--xlsx", "run.xlsx").status == 0
    rows = list(openpyxl.load_workbook("run.xlsx")["By interval"].values)
    nine = datetime.time(9)
    assert [rows[n][:3] for n in (0, 1, 3)] == [
        ("day", "from", "start"),
        (1, nine, 0),
        (2, nine, 1440),
    ]


def test_the_other_studies_have_the_figures_of_their_json():
    sweep = made("sweep").data
    rows, address = records(opened(workbook_of(sweep))["Points"]), sweep["metrics"][0]
    assert [row["staff"].value for row in rows] == [2, 2, 3, 3, 4, 4]
    assert rows[3][f"{address} high"].value == sweep["points"][3]["estimates"][address]["high"]

    comparison = made("compare").data
    row = records(opened(workbook_of(comparison))["Differences"])[0]
    gap = comparison["scenarios"][1]["differences"][row["address"].value]
    assert (row["difference"].value, row["verdict"].value) == (gap["value"], gap["verdict"])

    optimum = made("optimize").data
    rows = records(opened(workbook_of(optimum))["Settings"])
    best = next(row for row in rows if row["status"].value == "best")
    assert best["staff"].value == optimum["best"]["staff"]
    assert best[f"{BOLD}.wait (min)"].value == optimum["confirmation"]["requirements"][0]["value"]

    fit = made("fit").data
    row = records(opened(workbook_of(fit))["Log and model"])[0]
    assert row["log"].value == fit["comparison"][row["address"].value]["log"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        *((each, each) for each in ("=1+1", "{=A1}", "+1", "@a", "007", "1/2", "http://a.b/c")),
        *((each, each) for each in ("<r><t>x</t></r>", "<r>&</r>", " é 😀 ", "a\nb")),
        ("a\x00b\x1b[2J", r"a\x00b\x1b[2J"),
        ("\udc80", r"\udc80"),
        ("😀" * 20_000, "😀" * 16_383 + "…"),
    ],
    ids=lambda text: ascii(text)[:20],
)
def test_text_stays_text(text, kept):
    header, cell = (row[0] for row in written(Sheet("A", "", [text], [[text]]))["A"].iter_rows())
    assert (header.value, cell.value, cell.data_type) == (kept, kept, "s")
    assert cell.hyperlink is None and cell.quotePrefix == (text[0] in "=+@")


def test_names_of_sheets_are_valid_and_distinct():
    names = ["a/b", "A:B", "answer", "History", "''", "x" * 40, "x" * 41, "😀" * 20, "'[q]'\x07"]
    book = written(*(Sheet(name, "", ["n"], [[1]]) for name in names))
    assert book.sheetnames[1:] == [
        *("a b", "A B (2)", "answer (2)", "History (2)", "Sheet"),
        *("x" * 30 + "…", "x" * 26 + "… (2)", "😀" * 15 + "…", "q ' x07"),
    ]


def test_what_a_cell_cannot_hold_as_a_number_is_empty_or_text():
    row = [Quantity(math.inf), Quantity(-math.inf), Quantity(None), math.inf, 2**70, 0.1 + 0.2]
    sheet = written(Sheet("A", "", list("abcdef"), [row]))["A"]
    assert list(sheet.values)[1] == (None, None, None, "inf", str(2**70), 0.30000000000000004)


@pytest.mark.parametrize(
    ("quantity", "shown_as"),
    [
        (Quantity(0.5, "share"), "0.0%"),
        (Quantity(0.00023, "share"), "0.000%"),
        (Quantity(0.99995, "share"), "0.0000%"),
        (Quantity(0.00123), "0.00000"),
        (Quantity(12345.6), "#,##0"),
        (Quantity(1e-9), "0.00E+00"),
        (Quantity(30 / 86400, "clock"), "hh:mm:ss"),
    ],
)
def test_no_figure_is_shown_as_nothing_or_as_everything(quantity, shown_as):
    assert written(Sheet("A", "", ["a"], [[quantity]]))["A"]["A2"].number_format == shown_as


def test_a_table_too_long_for_one_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 4)
    book = written(Sheet("A", "", ["n"], ([n] for n in range(7))), Sheet("Empty", "", ["n"], []))
    assert {sheet.title: [row[0] for row in sheet.values] for sheet in book.worksheets[1:]} == {
        "A": ["n", 0, 1, 2],
        "A (2)": ["n", 3, 4, 5],
        "A (3)": ["n", 6],
    }


def test_a_workbook_replaces_only_an_unedited_workbook(model_file):
    run = "run", model_file, "--xlsx", "out.xlsx"
    assert [command(*run).status for _ in range(2)] == [0, 0]
    book = openpyxl.load_workbook("out.xlsx")
    book["Answer"]["D1"] = "mine"
    book.save("out.xlsx")
    for content in (Path("out.xlsx").read_bytes(), b"PK\x03\x04 cut short", b"text"):
        Path("out.xlsx").write_bytes(content)
        refused = command(*run)
        assert refused.status == 2 and "--force" in refused.err and not refused.out
        assert Path("out.xlsx").read_bytes() == content
    assert command(*run, "--force").status == 0


@pytest.mark.parametrize(
    ("path", "cause"),
    [("out.csv", "must end in .xlsx"), ("-", "must end in .xlsx"), ("no/a.xlsx", "can't be writ")],
)
def test_a_bad_path_is_refused_before_the_run(model_file, path, cause):
    outcome = command("run", model_file, "--xlsx", path, "--replications", 10**8)
    assert outcome.status == 2 and cause in outcome.err


def test_python_follows_the_same_rules(model_file):
    result = sojourn.run(sojourn.load(model_file), jobs=1)
    Path("mine.xlsx").write_text("mine")
    with pytest.raises(sojourn.InputError, match="overwrite=True"):
        result.xlsx("mine.xlsx")
    result.xlsx("mine.xlsx", overwrite=True)
    result.xlsx(Path("mine.xlsx"))
    assert openpyxl.load_workbook("mine.xlsx")["Figures"].max_row == len(result) + 1


def test_the_library_is_loaded_only_for_a_workbook(model_file):
    program = (
        "import sys; from sojourn.cli.main import execute\n"
        f"execute(['run', '{model_file}', '--jobs', '1', '--csv', 'a.csv'])\n"
        "sys.exit('xlsxwriter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
