"""An objective or a requirement as it would be read aloud."""

from __future__ import annotations

from collections.abc import Collection

from sojourn.model.expressions.tokens import Dialect, Token, tokens
from sojourn.render.phrases import phrase
from sojourn.statistics.measuring.address import Address
from sojourn.vocabulary import Vocabulary

SPOKEN = {
    "*": "×",
    "+": "plus",
    "-": "minus",
    "/": "divided by",
    "**": "to the power of",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
    "==": "is",
    "!=": "is not",
    "else": "and otherwise",
}


def read_aloud(
    formula: str, words: Vocabulary, known: Collection[Address], paths: Collection[str] = ()
) -> str:
    """Such as "25 × agents plus 60 × the queue at Desk".

    `known` are the model's addresses, and `paths` the keys that were varied.
    """
    subjects = tuple({address.subject for address in known})
    dialect = Dialect("", has_addresses=True, subjects=subjects, paths=tuple(paths))
    measures = tuple({address.measure for address in known if address.measure})

    def spoken(token: Token) -> str:
        if token.kind in ("address", "path"):
            address = Address.parse(token.text, measures)
            if address and address.metric == "servers" and address.subject in words.stations:
                return words.at(address.subject).say("the servers at {}", address.subject)
            if address and address.subject and token.kind == "address":
                return phrase(address, words)
        return SPOKEN.get(token.symbol or "", token.text)

    said, before = "", None
    for token in tokens(formula, dialect):
        is_call = token.text == "(" and before is not None and before.kind == "name"
        is_joined = is_call or token.text in (")", ",") or said.endswith("(")
        said, before = said + " " * (not is_joined) + spoken(token), token
    return said.strip()
