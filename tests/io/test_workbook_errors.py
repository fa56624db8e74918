"""A workbook's error cells."""

import openpyxl

from sojourn.io.tables.options import Reading
from sojourn.io.tables.table import read_table


def test_an_error_is_text_in_its_own_sheet_and_place(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["other", "#REF!"])
    sheet = book.create_sheet("R&D")
    for row in ([], [None, "a", "b"], [None, 1, "#DIV/0!"], [None, "#N/A", "#N/A"]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", Reading(sheet="R&D"))
    cells = [[table.column(name).shown(row) for name in "ab"] for row in range(len(table))]
    assert cells == [["1", "#DIV/0!"], ["#N/A", "#N/A"]]
