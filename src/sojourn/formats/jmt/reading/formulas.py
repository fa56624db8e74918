"""The formula for a load-dependent mean, from JMT's arithmetic into Sojourn's. It is never run."""

from __future__ import annotations

import math
import re

from sojourn.errors import InputError, shorten
from sojourn.formats.jmt.draft import tidy
from sojourn.formats.jmt.xml_elements import Parameter, inexpressible
from sojourn.model.expressions.syntax import parse

_MOST_TOKENS = 200
_NUMBER = r"[\d.]+(?:[eE]-?[\d.]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|[A-Za-z_][\w.]*|.", re.ASCII)
# Each of these binds tighter than the one before, which is not so in Sojourn.
_LEVELS = {"+": 1, "-": 1, "*": 2, "/": 3, "%": 4, "^": 5}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_FUNCTIONS = {
    "abs": "abs({})",
    "sqrt": "sqrt({})",
    "exp": "exp({})",
    "ln": "log({})",
    "log": "(log({}) / log(10))",
    "log2": "(log({}) / log(2))",
}


def formula_of(function: Parameter, jobs: str) -> str:
    """The expression, with `jobs` for JMT's n."""
    text = _FormulaReader(function, jobs).whole()
    try:
        return str(parse(text))
    except InputError as error:
        raise function.element.refusal(error.cause) from None


class _FormulaReader:
    """Reads by precedence climbing, and puts brackets round every operation."""

    def __init__(self, function: Parameter, jobs: str) -> None:
        self.function, self.jobs = function, jobs
        self.tokens: list[str] = []
        for token in _TOKEN.findall("".join(function.value.split())):
            # JMT reads 2n and 2sqrt(n) as products.
            is_factor = token == "n" or token.lower() in _FUNCTIONS
            if is_factor and self.tokens and re.fullmatch(_NUMBER, self.tokens[-1], re.ASCII):
                self.tokens.append("*")
            self.tokens.append(token)
        self.tokens.reverse()

    def unreadable(
        self, cure: str = "Write it with n, numbers, brackets and + - * / % ^."
    ) -> InputError:
        return self.function.element.refusal(
            f"the mean '{shorten(self.function.value)}' can't be read. {cure}"
        )

    def whole(self) -> str:
        if len(self.tokens) > _MOST_TOKENS:
            raise self.unreadable("Make it shorter, or split it into ranges.")
        text = self.operations(0)
        if self.tokens:
            raise self.unreadable()
        return text

    def skips(self, symbol: str) -> bool:
        return self.tokens[-1:] == [symbol] and bool(self.tokens.pop())

    def operations(self, above: int) -> str:
        left = f"(-{self.operations(_LEVELS['%'])})" if self.skips("-") else self.operand()
        while self.tokens and _LEVELS.get(self.tokens[-1], 0) > above:
            operator = self.tokens.pop()
            right = self.operations(_LEVELS[operator] - (operator == "^"))
            # Java's remainder takes the sign of its left side, and Sojourn's that of its right.
            if operator == "%" and re.search(
                r"\(-| - |log\(", (left + right).replace(self.jobs, "")
            ):
                feature = "a remainder (%) of numbers that may be negative"
                raise inexpressible(feature, self.function.line)
            left = f"({left} {operator.replace('^', '**')} {right})"
        return left

    def operand(self) -> str:
        token = self.tokens.pop() if self.tokens else ""
        if token == "n":
            return self.jobs
        if token.lower() in _CONSTANTS:
            return str(_CONSTANTS[token.lower()])
        if re.fullmatch(_NUMBER, token, re.ASCII):
            return str(tidy(self.function.element.to_number(token, "a number in the mean")))
        if token == "(":
            return self.bracketed()
        if not token.isidentifier() or not self.skips("("):
            raise self.unreadable()
        if token.lower() not in _FUNCTIONS:
            cure = f"Write it with {', '.join(_FUNCTIONS)}, or as ranges."
            raise inexpressible(
                f"the function {shorten(token)} in a mean", self.function.line, cure
            )
        return _FUNCTIONS[token.lower()].format(self.bracketed())

    def bracketed(self) -> str:
        inner = self.operations(0)
        if not self.skips(")"):
            raise self.unreadable()
        return inner
