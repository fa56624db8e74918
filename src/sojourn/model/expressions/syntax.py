"""The one parser of expressions."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.model.clock import is_time_of_day
from sojourn.model.expressions.commas import require_clear_commas
from sojourn.model.expressions.tokens import (
    COMPARISONS,
    MODEL_FILE,
    PRECEDENCE,
    Dialect,
    ExpressionSyntaxError,
    Token,
    split_address,
    syntax_error,
    tokens,
)
from sojourn.model.expressions.tree import (
    Call,
    Comparisons,
    Conditional,
    Duration,
    Expression,
    Name,
    Negation,
    Number,
    Numbers,
    Operation,
    Percentage,
    Reference,
    Text,
    expression,
    list_of,
    to_float,
)

__all__ = ["expression", "parse"]  # `expression` takes text only once this module has taught it to


@lru_cache(maxsize=4096)
def parse(text: str, dialect: Dialect = MODEL_FILE) -> Expression:
    """The tree of this text. No name in it is looked up yet."""
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(
            f"an expression can have at most {limits.EXPRESSION_CHARACTERS:,} characters. "
            "Put long lists in a file."
        )
    # A quote that is never closed counts too, or each later one would start a new search.
    require_clear_commas(re.sub(r"""(["'])(?:\\.|(?!\1)[^\\])*+\1?""", '""', text))
    tree = _Parser(text.strip(), dialect).whole()
    level = [tree]
    for _ in range(limits.EXPRESSION_NESTING + 1):
        if not (level := [child for node in level for child in node.children]):
            return tree
    raise _too_deep()


expression.register(str, parse)


def _too_deep() -> InputError:
    return InputError(f"an expression can be nested at most {limits.EXPRESSION_NESTING} deep.")


class _Parser:
    """Reads by precedence climbing. `depth` only guards the stack: `parse` measures the tree."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect, self.tokens = text, dialect, tokens(text, dialect)
        self.next = next(self.tokens)

    def whole(self) -> Expression:
        tree = self.operations(0)
        if self.next.kind != "end":
            raise self.refusal(self.next)
        return tree

    def take(self) -> Token:
        token, self.next = self.next, next(self.tokens, self.next)
        return token

    def skips(self, symbol: str) -> bool:
        return self.next.symbol == symbol and bool(self.take())

    def refusal(self, token: Token) -> InputError:
        return syntax_error(self.text, token, self.dialect)

    def operations(self, depth: int, above: int = 0) -> Expression:
        """An operand, and what follows it for as long as the operators bind tighter than this."""
        left = self.operand(depth, above)
        for _ in range(limits.EXPRESSION_NESTING + 1):
            operator = self.next.symbol or ""
            if operator == "not" or PRECEDENCE.get(operator, 0) <= above:
                return left
            if operator in COMPARISONS:
                left = self.comparisons(left, depth + 1)
            else:
                self.take()
                left = self.joined(left, operator, depth + 1)
            if PRECEDENCE[operator] == PRECEDENCE["in"] == PRECEDENCE.get(self.next.symbol or ""):
                raise self.refusal(self.next)
        raise _too_deep()

    def joined(self, left: Expression, operator: str, depth: int) -> Expression:
        """`left`, the operator that was just taken, and what it takes after it."""
        own = PRECEDENCE[operator]
        if operator == "if":
            condition = self.operations(depth, own)
            if not self.skips("else"):
                raise self.unreadable("an if needs an else, as in 5 if job.size > 2 else 0.")
            return Conditional(left, condition, self.operations(depth))
        if operator in ("in", "not in") and self.skips("("):
            items, named = self.members(depth, ")")
            if named:
                raise self.unreadable("after in, give a list such as [1, 2].")
            is_one = len(items) == 1 and not isinstance(items[0], Number)
            return Operation(operator, left, items[0] if is_one else list_of(items))
        right = self.operations(depth, own - (operator == "**"))
        if operator == "-" and _is_time_of_day(left) and _is_time_of_day(right):
            raise self.unreadable("it looks like a span. Give one time, or a length such as 8 h.")
        return Operation(operator, left, right)

    def comparisons(self, first: Expression, depth: int) -> Expression:
        operators, operands = [], [first]
        while (operator := self.next.symbol or "") in COMPARISONS:
            self.take()
            operators.append(operator)
            operands.append(self.operations(depth, PRECEDENCE[operator]))
            if len(operators) > limits.EXPRESSION_NESTING:
                raise _too_deep()
        if len(operators) == 1:
            return Operation(operators[0], *operands)
        return Comparisons(tuple(operators), tuple(operands))

    def unreadable(self, reason: str) -> InputError:
        return ExpressionSyntaxError(f"'{shorten(self.text)}' can't be read: {reason}")

    def operand(self, depth: int, above: int) -> Expression:
        if depth > 2 * limits.EXPRESSION_NESTING:  # an operator and its brackets are one level
            raise _too_deep()
        token = self.take()
        if token.symbol in ("+", "-"):  # only a power binds tighter than a sign
            return _signed(token.text, self.operations(depth + 1, PRECEDENCE["**"] - 1))
        if token.symbol == "not" and above < PRECEDENCE["not"]:
            return Negation(self.operations(depth + 1, PRECEDENCE["not"] - 1))
        if token.symbol == "(":
            inner = self.operations(depth + 1)
            if not self.skips(")"):
                raise self.refusal(self.next)
            return inner
        if token.symbol == "[":
            return list_of(self.members(depth + 1, "]")[0])
        if token.kind == "name" and self.skips("("):
            arguments, keywords = self.members(depth + 1, ")")
            return Call(token.name, tuple(arguments), tuple(keywords))
        try:
            return _leaf(token)
        except (SyntaxError, ValueError) as error:
            raise error if isinstance(error, InputError) else self.refusal(token) from None

    def members(
        self, depth: int, end: str
    ) -> tuple[list[Expression], list[tuple[str, Expression]]]:
        """What stands between commas, up to a closing bracket. Those with names come last."""
        unnamed: list[Expression] = []
        named: list[tuple[str, Expression]] = []
        while not self.skips(end):
            if self.next.kind == "keyword" and end == ")":
                named.append((self.take().name, self.operations(depth)))
            elif named:
                raise self.refusal(self.next)
            else:
                unnamed.append(self.operations(depth))
            if not self.skips(",") and self.next.symbol != end:
                raise self.refusal(self.next)
        return unnamed, named


def _is_time_of_day(node: Expression) -> bool:
    return isinstance(node, Text) and is_time_of_day(node.text)


def _signed(sign: str, inner: Expression) -> Expression:
    if sign == "+" and isinstance(inner, Percentage):
        raise InputError(f"+{inner} doesn't say of what. To add a tenth to x, write x * 110%.")
    if sign == "+":
        return inner
    return (
        Number(-inner.value) if isinstance(inner, Number) else Operation("*", Number(-1.0), inner)
    )


def _leaf(token: Token) -> Expression:
    """The expression that is this one token."""
    text, tidy = token.text, " ".join(token.text.split())
    match token.kind:
        case "number":
            return Number(to_float(token.number()))
        case "numbers":
            return Numbers(tuple(map(float, text[1:-1].split(","))))
        case "percentage":
            return Percentage(tidy, float(Decimal(repr(float(text[:-1]))) / 100))
        case "duration":
            return Duration(tidy)
        case "time":
            return Text(tidy)
        case "text":
            return Text(token.unquoted())
        case "name":
            return Name(token.name)
        case "reference":
            return Reference(*token.reference())
        case "address":
            return Reference(*split_address(text))
        case "path":
            return Reference(text)
    raise ValueError(text)
