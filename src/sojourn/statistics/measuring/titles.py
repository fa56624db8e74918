"""Metrics in the words of someone who doesn't know the addresses."""

from __future__ import annotations

import re

from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.address import Address
from sojourn.vocabulary import PLAIN, Vocabulary

_OF_A_CLASS = re.compile(r"(.+?)\[(?!\d+\])(.+)\]")  # a number may be that of a copy


def _worded(text: str, address: Address, words: Vocabulary) -> str:
    """A measure's text is the user's own, and so stays as it is."""
    return text if address.measure else words.at(address.subject).say(text)


def title(address: Address, words: Vocabulary = PLAIN) -> str:
    """The metric alone, such as "Average wait" or "95th percentile wait"."""
    if address.percentile is None:
        return _worded(address.definition.title, address, words)
    number = f"{address.percentile:g}"
    endings = {} if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    rank = "Median" if number == "50" else f"{number}{endings.get(number[-1], 'th')} percentile"
    return f"{rank} {address.definition.percentiles_of}"


def subject_title(subject: str) -> str:
    """For a caption or a menu, such as "Desk: vip"."""
    of_class = _OF_A_CLASS.fullmatch(subject)
    return f"{of_class[1]}: {of_class[2]}" if of_class else subject


def _place(address: Address) -> str:
    """Such as "at Desk" or "for ‘vip’ at Desk"."""
    of_class = _OF_A_CLASS.fullmatch(address.subject)
    node, whose = (of_class[1], f"for ‘{of_class[2]}’ ") if of_class else (address.subject, "")
    if node == SYSTEM:
        return f"{whose}in the system"
    return f"{whose}{'in' if address.is_of_system else 'at'} {node}"


def in_full(address: Address, words: Vocabulary = PLAIN) -> str:
    """For a heading, such as "Average wait at Desk"."""
    own = title(address, words)
    return f"{own} {_place(address)}" if address.subject and address.measure is None else own


def phrase(address: Address, words: Vocabulary = PLAIN) -> str:
    """For a sentence, such as "the average wait at Desk"."""
    is_mean = address.percentile is None
    noun = address.definition.phrase if is_mean else f"the {title(address).lower()}"
    if is_mean and address.measure and "," in address.definition.title:
        return f"the figure ‘{address.definition.title}’"  # its label would run into the sentence
    noun = _worded(noun, address, words)
    return f"{noun} {_place(address)}" if address.subject and address.measure is None else noun


def meaning(address: Address, words: Vocabulary = PLAIN) -> str:
    """The metric's definition in a line."""
    if address.percentile is None:
        return _worded(address.definition.meaning, address, words)
    if address.measure is not None:
        among = "replications" if address.measure.kind == "per_run" else words.job.many
        return (
            f"the value of {address.metric} that {address.percentile:g}% of the {among} stay within"
        )
    return words.say(
        "the {} that {:g}% of the jobs stay within", address.metric, address.percentile
    )
