"""An interval with no upper bound, in JSON and in CSV."""

import io
import math

from sojourn import Estimate
from sojourn.render.spreadsheet import write_csv
from sojourn.studies.common.stored import estimate_data


def test_json_has_a_low_end_and_no_high_one():
    assert estimate_data(Estimate(2.0, 1.5, math.inf)) == {"value": 2.0, "low": 1.5, "high": None}


def test_csv_leaves_the_end_empty_but_keeps_a_setting_of_inf():
    def line(row):
        write_csv([row], file := io.StringIO())
        return file.getvalue().splitlines()[1]

    assert line({"value": 2.0, "low": 1.5, "high": math.inf}) == "2.0,1.5,"
    assert line({"difference": 0.0, "low": -math.inf, "high": 1.0}) == "0.0,,1.0"
    assert (
        line({"high": math.inf, "A.wait": 2.0, "A.wait.low": 1.5, "A.wait.high": math.inf})
        == "inf,2.0,1.5,"
    )
