"""What a study varied is told in plain words, with a unit only where that is sure."""

import pytest

from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from support import model

SHOP = """
    time_unit: min
    server_word: teller
    parameters: {tellers: 2, talk: 4, pause: 30, calls: 0.2, early: 1, beds: 2}
    classes: {vip: {}}
    pools: {Beds: beds}
    sources: {In: {rate: calls, class: vip, to: Desk}}
    stations:
      Desk:
        {servers: tellers, service: exponential(mean=talk), unavailable: pause * second, to: Back}
      Back: {servers: early, service: 1, per_class: {vip: {service: exponential(mean=1)}}, to: Lab}
      Lab: {servers: {Ann: {count: 1}}, service: 1, uses: Beds}
"""
WORDS = SettingWords(ModelCopy(model(SHOP)))


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"tellers": 1}, "1 teller"),
        ({"tellers": 4, "talk": 0.1 + 0.2}, "4 tellers and ‘talk’ set to 0.3 min"),
        ({"talk": "20 s"}, "‘talk’ set to 20 s"),
        ({"pause": 45}, "‘pause’ set to 45"),  # which the model multiplies by a second
        ({"calls": 2}, "‘calls’ set to 2 per min"),
        ({"early": 3}, "‘early’ set to 3"),
        ({"beds": 3}, "3 beds"),
        ({"Beds": 3}, "3 Beds"),
        ({"Back.servers": 3}, "3 tellers at Back"),
        ({"Desk.service.mean": 5}, "the mean service at Desk set to 5 min"),
        ({"Back.per_class.vip.service": 2}, "the service for ‘vip’ at Back set to 2 min"),
        ({"Lab.servers.Ann.count": 2}, "the tellers for ‘Ann’ at Lab set to 2"),
        ({"Desk.discipline": "lifo"}, "the discipline at Desk set to lifo"),
    ],
)
def test_a_setting_in_words(setting, said):
    assert WORDS.phrase(setting) == said


def test_headings_lists_and_reasons():
    assert WORDS.heading("talk", [3, 4]) == "Talk (min)"
    assert WORDS.heading("talk", [3, "20 s"]) == "Talk"
    assert WORDS.several([{"talk": 3}, {"talk": 4}]) == "‘talk’ set to 3 min or 4 min"
    assert WORDS.reason("stations.Desk: it is overloaded.") == "Desk is overloaded."
    assert SettingWords(ModelCopy(None)).phrase({"a.b": 2}) == "‘a.b’ set to 2"
