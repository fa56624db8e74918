"""A random value as a form shows it: a distribution, and what is done to each draw."""

from __future__ import annotations

from typing import Any, NamedTuple

from sojourn.model.expressions.tree import Call, Expression, Items, Name, Numbers
from sojourn.studio.forms.shapes import SHAPES
from sojourn.studio.forms.terms import Factor, Surroundings, arguments_of, factors, product

PARAMETER = "parameter "  # in front of a parameter's name, as a kind of distribution


class DrawParts(NamedTuple):
    """The parts of once(ceil(sometimes(chance, core) * factors)). Only `core` is needed."""

    core: Expression
    chance: Expression | None = None
    factors: tuple[Factor, ...] = ()
    is_whole: bool = False
    is_once: bool = False

    def tree(self) -> Expression:
        """The parts, put together again."""
        node = Call("sometimes", (self.chance, self.core), ()) if self.chance else self.core
        node = product([("*", node), *self.factors])
        node = Call("ceil", (node,), ()) if self.is_whole else node
        return Call("once", (node,), ()) if self.is_once else node


def draw_in(node: Expression, around: Surroundings, seen: tuple[str, ...] = ()) -> DrawParts | None:
    """None unless it has just one distribution, of a kind that the forms know."""
    once = _inside("once", node)
    whole = _inside("ceil", once or node)
    terms, found = factors(whole or once or node), []
    for place, (operator, term) in enumerate(terms):
        name, arguments = arguments_of(term) or ("", {})
        is_chance = name == "sometimes" and arguments.keys() == {"p", "d"}
        core = arguments["d"] if is_chance else term
        if operator == "*" and _kind(core, around, seen):
            others = (*terms[:place], *terms[place + 1 :])
            chance = arguments["p"] if is_chance else None
            found.append(DrawParts(core, chance, others, bool(whole), bool(once)))
    return found[0] if len(found) == 1 else None


def _inside(function: str, node: Expression) -> Expression | None:
    is_it = isinstance(node, Call) and node.function == function and len(node.children) == 1
    return node.children[0] if is_it else None


def _kind(core: Expression, around: Surroundings, seen: tuple[str, ...] = ()) -> str | None:
    name, arguments = arguments_of(core) or ("", {})
    if isinstance(core, Name):
        held = around.parameters.get(name) if name not in seen else None
        inner = draw_in(held, around, (*seen, name)) if held else None
        return PARAMETER + name if inner and not inner.is_once else None
    if name == "empirical" and "file" in arguments:
        return "file"
    if name == "mixture" and isinstance(members := arguments.get("distributions"), Items):
        return "observed" if all(_inside("empirical", own) for own in members.items) else None
    wanted = SHAPES[name].arguments if name in SHAPES else {}
    fits = wanted.keys() == arguments.keys() and all(
        isinstance(arguments[key], Items | Numbers) == bool(own.shares)
        for key, own in wanted.items()
    )
    return name if wanted and fits else None


def described(draw: DrawParts, around: Surroundings) -> dict[str, Any]:
    """For the page. A list is given without its brackets."""
    kind = _kind(draw.core, around)
    arguments = (arguments_of(draw.core) or ("", {}))[1] if kind in SHAPES else {}
    return {
        "kind": kind,
        "arguments": {
            name: str(own)[1:-1] if isinstance(own, Items | Numbers) else str(own)
            for name, own in arguments.items()
        },
        "chance": str(draw.chance or ""),
        "factor": str(product(list(draw.factors))) if draw.factors else "",
        "is_whole": draw.is_whole,
        "is_once": draw.is_once,
    }
