"""Says which part of a model still needs something, in the words of the forms."""

from __future__ import annotations

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.model.declarations import declared, kind_at
from sojourn.model.network import Network
from sojourn.studio.references import NODE_SECTIONS

_NOUNS = {
    "parameters": "parameter",
    "variables": "variable",
    "classes": "class",
    "pools": "pool",
    "measures": "measure",
    "controls": "control",
    "scenarios": "scenario",
}


class StillNeededError(InputError):
    """Refuses a deletion, since the key at `user` can't do without what would go."""

    name: str | None
    user: KeyPath


def still_needed(
    name: str | None, user: KeyPath, scenario: str | None = None, cause: str = ""
) -> StillNeededError:
    """`cause` is what would be wrong there. Its cure is for a file's author, and is left out."""
    place = place_in_words(user)
    if scenario is not None:
        place = f"the scenario {shorten(scenario)}" + f", at {place}" * bool(user)
    subject = f"'{shorten(name)}'" if name else "this"
    why = f" Without it, {cause.partition('. ')[0].removesuffix('.')}." if cause else ""
    error = StillNeededError(f"{subject} is still needed by {place}.{why} Change that first.")
    error.name, error.user = name, user if scenario is None else ("scenarios", scenario)
    return error


def place_in_words(path: KeyPath) -> str:
    """As the forms lead to a key, such as Desk › Send jobs to › 2 › If."""
    parts = [_label(path, depth) for depth in range(len(path))]
    if len(path) > 1 and path[0] in _NOUNS:
        parts[:2] = [f"the {_NOUNS[str(path[0])]} {parts[1]}"]
    elif len(path) == 2 and path[0] in NODE_SECTIONS:
        return f"the {str(path[0])[:-1]} {parts[1]}"
    elif len(path) > 2 and path[0] in NODE_SECTIONS:
        del parts[0]
    return " › ".join(parts) or "the model"


def _label(path: KeyPath, depth: int) -> str:
    part, holder = path[depth], kind_at(Network, path[:depth])
    if isinstance(part, int):
        return str(part + 1)
    group = Network if not depth else holder and not holder.has_many and holder.group
    if group and (own := declared(group).get(part)):
        return own.key.label or part.replace("_", " ").capitalize()
    return shorten(part)
