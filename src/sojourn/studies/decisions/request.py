"""The option that `optimize` and `staff` share."""

from typing import Any

from sojourn.studies.common.request import Option, Prompt

REQUIRE = Option(
    "require",
    "text",
    "TEST",
    "Such as 'Desk.service_level>=80%'. Quote it. May be repeated.",
    repeats=True,
    prompt=Prompt("Requirements", "requirements", is_opened=True),
)


def one_or_several(given: object) -> list[Any]:
    """The values of an option that repeats, which in Python may also be given alone."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]
