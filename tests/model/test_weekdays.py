"""Days of the week: as people write them, as a model's first day, and in labels."""

import pytest

import sojourn
from sojourn.errors import InputError
from sojourn.formats.model_file import from_text
from sojourn.model.clock import read_weekdays, start_keys, weekday_named, with_weekday

MODEL = """
time_unit: min
sources: {{In: {{interarrival: 60, to: Desk}}}}
stations: {{Desk: {{service: 5}}}}
run: {{until: 2 days, every: 12 h, {keys}}}
"""


@pytest.mark.parametrize(
    ("word", "day"),
    [("Mo", 0), ("tues", 1), ("Weds", 2), (" THURS. ", 3), ("Fridays", 4), ("sun", 6)]
    + [(word, None) for word in ("", ".", "F", "T", "month", "sunny", "7")],
)
def test_a_weekday_is_known_by_any_start_of_its_name(word, day):
    assert weekday_named(word) == day


def test_spans_and_lists_of_days():
    assert read_weekdays("Fri to Mon") == {4, 5, 6, 0}
    assert read_weekdays("M, W & F") == {0, 2, 4}
    assert read_weekdays("weekends") == {5, 6}
    for text in "", "Mon-", "Mon-Wed-Fri", "T":
        with pytest.raises(InputError, match="can't be read as days"):
            read_weekdays(text)


@pytest.mark.parametrize(
    ("label", "first_day", "shown"),
    [
        ("day 2 08:00", 6, "Mon 08:00"),
        ("day 9 08:00", 0, "Tue 08:00, day 9"),
        ("day 0 22:00", 0, "Sun 22:00, before day 1"),
        ("day 0 22:00", None, "22:00 the day before"),
        ("day 2 08:00", None, "day 2 08:00"),
        ("08:00", 3, "08:00"),
    ],
)
def test_labels_name_their_weekday(label, first_day, shown):
    assert with_weekday(label, first_day) == shown


def test_the_keys_that_are_written_are_read_back():
    keys = ", ".join(f"{key}: {text}" for key, text in start_keys("22:00", 5).items())
    run = from_text(MODEL.format(keys=keys)).run
    assert (run.clock, run.first_day, run.first_weekday) == ("22:00", "Saturday", 5)
    assert from_text(MODEL.format(keys='clock: "08:00", first_day: thurs')).run.first_weekday == 3


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("first_day: Mon", "needs the time of day"),
        ('clock: "08:00", first_day: 1', "must be a day of the week"),
    ],
)
def test_a_first_day_that_says_nothing_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        sojourn.run(from_text(MODEL.format(keys=keys)))
