"""The editor changes what it is asked to, and each comment stays or goes with its own key."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from robustness.fuzzing import fuzz

import sojourn
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.yaml.editor import Document, at
from sojourn.formats.yaml.reading import parse_yaml

CASES = sorted((Path(__file__).parent.parent / "cases").glob("[cfms]*/*.yaml"))
SHOP = """\
# A shop
time_unit: min

classes:
  regular:
    route:
    # always first
    - Till
    - at: Desk  # on the way out
      service: 2

sources:
  Door:
    rate: 1     # counted in May
    to:
      # most people
      Till: 0.7  # from receipts
      Desk: 0.3  # the rest

stations:
  # the front
  Till: &till
    service: >-
      exponential(mean=1)
    # patience: 5
    to: {
      Desk: 0.1,  # complaints
      exit: 0.9   # content
    }

  # --- the back ---

  # returns and orders
  Desk:  # upstairs
    servers: {Ann: , Bo: {count: 2}}
    service: '3'
    # capacity: 9

  # not used yet
  Spare:
    <<: *till
    balk: [1: 0.5]
# the end
"""


def edited(change, *arguments, text=SHOP):
    document = Document(text)
    getattr(document, change)(*arguments)
    return document.text()


def test_a_file_comes_back_as_it_was():
    for text in [SHOP, *(file.read_text() for file in CASES)]:
        assert Document(text).text() == text


def test_changed_probabilities_keep_their_comments():
    text = edited("put", ("sources", "Door", "to"), {"Till": "0.6", "Desk": "0.4"})
    assert text == SHOP.replace("0.7", "0.6").replace("0.3", "0.4")


def test_a_route_that_goes_takes_its_comments_and_leaves_the_others():
    text = edited("put", ("sources", "Door", "to"), {"Desk": "0.3", "exit": "0.7"})
    gone = "      # most people\n      Till: 0.7  # from receipts\n"
    assert text == SHOP.replace(gone, "").replace("the rest\n", "the rest\n      exit: 0.7\n")


def test_comments_between_brackets_stay_with_their_keys():
    text = SHOP.replace("    <<: *till\n", "")
    path = "stations", "Till", "to"
    assert edited("put", (*path, "Desk"), "0.2", text=text) == text.replace("0.1,", "0.2,")
    after = edited("remove", (*path, "Desk"), text=text)
    assert after == text.replace("      Desk: 0.1,  # complaints\n", "")


def test_a_deleted_station_takes_its_own_comments_and_no_others():
    own = SHOP[SHOP.index("  # returns") : SHOP.index("  # not used")]
    assert edited("remove", ("stations", "Desk")) == SHOP.replace(own, "")
    own = SHOP[SHOP.index("\n  # not used") : SHOP.index("# the end")]
    assert edited("remove", ("stations", "Spare")) == SHOP.replace(own, "")


def test_the_heading_of_the_file_outlives_its_first_key():
    assert edited("remove", ("time_unit",)).startswith("# A shop\nclasses:\n")


def test_a_renamed_station_keeps_its_comments():
    text = edited("rename", ("stations", "Desk"), "Help: desk")
    assert text == SHOP.replace("Desk:  # upstairs", "'Help: desk':  # upstairs")


def test_steps_of_a_route_keep_their_comments():
    route = "classes", "regular", "route"
    assert edited("remove", (*route, 0)) == SHOP.replace("    # always first\n    - Till\n", "")
    text = edited("put", route, ["Spare", *at(parse_yaml(SHOP)[0], route)])
    assert text == SHOP.replace("    # always", "    - Spare\n    # always")


def test_a_comment_that_was_lined_up_stays_in_its_column():
    assert "    rate: 1.25  # counted in May\n" in edited(
        "put", ("sources", "Door", "rate"), "1.25"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_save_changes_only_the_lines_that_differ(tmp_path, newline):
    text = SHOP.replace("    balk: [1: 0.5]\n", "")
    (file := tmp_path / "shop.yaml").write_text(text, newline=newline)
    model = sojourn.load(file, check=False)
    model["Door"].to = {"Till": 0.6, "Desk": 0.4}
    model["Spare"].service = 4
    sojourn.save(model, file)
    text = text.replace("0.7", "0.6").replace("0.3", "0.4")
    assert file.read_text() == text.replace("*till\n", "*till\n    service: 4\n")


def test_save_keeps_a_new_order_of_servers(tmp_path):
    text = "stations:\n  Desk:\n    servers:\n      Ann:  # senior\n      Bo:\n    service: 1\n"
    (file := tmp_path / "desk.yaml").write_text(text)
    model = sojourn.load(file, check=False)
    model["Desk"].servers = {"Bo": {}, "Ann": {}}
    sojourn.save(model, file)
    assert "      Bo:\n      Ann:  # senior\n" in file.read_text()


def test_save_does_not_replace_a_file_that_it_can_no_longer_edit(tmp_path):
    (file := tmp_path / "desk.yaml").write_text("stations: {Desk: {service: 1}}\n")
    model = sojourn.load(file, check=False)
    file.write_text(halfway := "# a week's notes\nstations: {Desk: {service: 1, serv\n")
    with pytest.raises(sojourn.InputError, match="overwrite=True"):
        sojourn.save(model, file)
    assert file.read_text() == halfway
    sojourn.save(model, file, overwrite=True)
    assert sojourn.load(file, check=False) == model


def paths(data, path=()):
    if isinstance(data, dict | list):
        for part in data if isinstance(data, dict) else range(len(data)):
            yield (*path, part)
            yield from paths(data[part], (*path, part))


def comments(text):
    return re.findall(r"(?:^| )(# \w.*)", text, re.MULTILINE)


words = st.sampled_from(["1", "a b", "", "null", "x, y", "a: b", "09:00", "*x", "-", "\n", "é#"])
values = st.recursive(
    words | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)


@fuzz(100)
@given(st.sampled_from([SHOP] * 8 + list(map(example_text, example_names()))), st.data())
def test_any_change_can_be_written_and_none_invents_a_comment(text, choices):
    document = Document(text)
    for change in choices.draw(st.lists(st.sampled_from("pprna"), min_size=1, max_size=3)):
        path = choices.draw(st.sampled_from(list(paths(document.data))))
        holder, word = at(document.data, path[:-1]), choices.draw(words)
        if change == "r":
            document.remove(path)
        elif change == "p" or isinstance(holder, list) or word in holder:
            document.put(path, choices.draw(values))
        elif change == "n":
            document.rename(path, word)
        else:
            document.put((*path[:-1], word), choices.draw(values))
    after = document.text()
    assert parse_yaml(after)[0] == document.data
    assert all(
        comments(after).count(each) <= comments(text).count(each) for each in comments(after)
    )
