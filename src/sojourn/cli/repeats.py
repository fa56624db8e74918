"""No option is silently dropped.

The parser would keep only the last of two, or take one for another's value.
"""

from __future__ import annotations

from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

from sojourn.errors import InputError, listing, shorten


class CommandWithoutRepeats(TyperCommand):
    """Refuses an option that is given twice, or whose value is missing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parses as usual, and then checks every value that was typed."""
        given = self._every_value(ctx, args)
        left_over = super().parse_args(ctx, args)  # first, so that --help still works
        names = {
            name
            for each in self.get_params(ctx)
            if isinstance(each, TyperOption)
            for name in each.opts
        }
        for option, values in given.items():
            if swallowed := [value for value in values if value.partition("=")[0] in names]:
                raise InputError(
                    f"it needs a value, but is followed by {shorten(swallowed[0])}.",
                    (option.opts[0],),
                )
            if len(different := dict.fromkeys(values)) > 1 and not option.multiple:
                found = listing(f"'{shorten(value)}'" for value in different)
                raise InputError(
                    f"it takes one value, but was given {found}. Keep one.", (option.opts[0],)
                )
        _require_one_source({option.opts[0]: values for option, values in given.items()})
        return left_over

    def _every_value(self, ctx: Any, args: list[str]) -> dict[TyperOption, list[str]]:
        options = [
            each
            for each in self.get_params(ctx)
            if isinstance(each, TyperOption) and not each.is_flag
        ]
        parser = self.make_parser(ctx)
        for option in map(copy, options):
            option.multiple = True
            option.add_to_parser(parser, ctx)
        values = parser.parse_args(list(args))[0]
        return {option: values[option.name] for option in options if option.name in values}


def _require_one_source(given: dict[str, list[str]]) -> None:
    """An option such as --until is short for --set run.until."""
    for setter in ("--set", "--vary"):
        for name, _, value in (text.partition("=") for text in given.get(setter, ())):
            option = (
                name.strip().replace("run.percentiles", "run.percentile").replace("run.", "--", 1)
            )
            if name.strip().startswith("run.") and option in given and value.strip() != "null":
                raise InputError(
                    f"it is also set or varied as {name.strip()}. Remove one.", (option,)
                )
