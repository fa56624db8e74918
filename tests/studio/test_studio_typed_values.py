"""The studio takes units, percentages and times of day as a model file does."""

from sojourn.formats.yaml.reading import parse_yaml
from sojourn.studio.edits import Set, edited

MODEL = """\
time_unit: min
sources:
  In: {interarrival: 0.5 h, until: 09:00, to: {Desk: 100%, exit: 0%}}
stations:
  Desk:
    servers: timetable([1, 0, 1], at=[08:00, 09:00, 09:45])
    service: 5 min
run: {clock: 08:00, replications: 1}
"""


def test_a_typed_value_is_kept_and_run(site):
    text = edited(MODEL, Set(do="set", path=("sources", "In", "until"), value="10:00", typed=True))
    assert 'until: "10:00"' in text
    assert parse_yaml(text)[0] == parse_yaml(MODEL.replace("until: 09:00", "until: 10:00"))[0]
    assert (
        site.ask("run", text=text)["result"]["baseline"]["estimates"]["Desk.wait"]["value"] == 16.25
    )


def test_a_preview_knows_units_the_clock_and_its_key(site):
    model = {"path": "m.yaml", "time_unit": "minutes", "clock": "08:00"}
    assert site.ask("preview", value="exponential(mean=90s)", **model)["mean"] == 1.5
    steps = site.ask("preview", value="timetable([1, 4], at=[08:00, 08:30], repeat=2 h)", **model)
    assert steps["bars"] == [[0, 0.25, 0.25], [0.25, 1, 1]]
    (site.folder / "a.csv").write_text("Per hour\n60\n120\n")
    for key, words in (("rate", "From 60 to 120 per hour;"), ("servers", "From 60 to 120;")):
        assert (
            words
            in site.ask("preview", value='timetable(file="a.csv", every=1h)', key=key, **model)[
                "caption"
            ]
        )
