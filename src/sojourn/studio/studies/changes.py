"""The edits that studies ask for: adopting an answer, and keeping scenarios."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from sojourn.errors import InputError, KeyPath, shorten, under
from sojourn.formats.model_file import from_text, to_text
from sojourn.formats.yaml.editor import Document, at
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.model import keys
from sojourn.model.changes import changed
from sojourn.model.idle_changes import parameters_in_use
from sojourn.model.network import Network
from sojourn.studio.editing.change import Change
from sojourn.studio.editing.scenarios import drop
from sojourn.studio.studies.choices import address_of
from sojourn.studio.studies.controls import typed_value

NOT_A_SCENARIO = (
    "a scenario can change a model's values, but can't add, remove or rename its parts. "
    "To weigh this change, press Cancel, and add the saved model under “Or another layout”."
)


def _data(network: Network) -> dict[str, Any]:
    data: dict[str, Any] = parse_yaml(to_text(network))[0]
    return data


class Adopt(Change):
    """Makes the changes of a study's proposal."""

    do: Literal["adopt"]
    changes: list[tuple[str | KeyPath, Any]]

    def apply(self, document: Document) -> None:
        before = from_text(document.text())
        after = changed(before, dict(self.changes), must_matter=False)
        document.follow(_data(before), _data(after))
        for name in sorted(parameters_in_use(before) - parameters_in_use(after)):
            for scenario, own in after.scenarios.items():
                # A scenario that sets it would be refused, and with it the whole comparison.
                for address in (own or {}).keys() & {name, f"parameters.{name}"}:
                    if (remark := f"Nothing in the model uses {name} now.") not in document.remarks:
                        document.remarks.append(remark)
                    drop(document, ("scenarios", scenario, address))


def _require_unused(document: Document, name: str) -> None:
    if not name:
        raise InputError("give the scenario a name.")
    keys.name(name)
    if name in (at(document.data, ("scenarios",)) or ()):
        raise InputError(f"there is already a scenario '{shorten(name)}'. Choose another name.")


class PutScenario(Change):
    """A new scenario, or a new form of the one that `was` there. Values are typed as in a file."""

    do: Literal["scenario"]
    name: str
    was: str | None = None
    changes: list[tuple[str, str]]

    def apply(self, document: Document) -> None:
        changes: dict[str, Any] = {}
        for address, text in self.changes:
            with under(address):
                if address in changes or not text:
                    raise InputError("give it one value.")
                changes[address] = typed_value(text)
        changed(from_text(document.text()), changes, must_matter=False)
        if self.name != self.was:
            _require_unused(document, self.name)
            if self.was in (at(document.data, ("scenarios",)) or ()):
                document.rename(("scenarios", str(self.was)), self.name)
        document.put(("scenarios", self.name), changes)


def _differences(old: Any, new: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """Down to a node's keys. Those are replaced whole, since their parts depend on each other."""
    if path == ("scenarios",) or path[2:] == ("position",) or old == new:
        return
    is_leaf = len(path) == (2 if path[:1] in (("parameters",), ("run",), ("pools",)) else 3)
    if is_leaf or not all(isinstance(own, dict | None) for own in (old, new)):
        yield path
        return
    for key in {**(old or {}), **(new or {})}:
        if len(path) == 1 and (key in (old or ())) != (key in (new or ())):
            yield (*path, key)
        else:
            yield from _differences(at(old, (key,)), at(new, (key,)), (*path, key))


class KeepScenario(Change):
    """The model goes back to the `earlier` text, and what has changed since becomes a scenario."""

    do: Literal["keep"]
    name: str
    earlier: str

    def apply(self, document: Document) -> None:
        _require_unused(document, self.name)
        earlier = from_text(self.earlier)
        old, new = _data(earlier), _data(from_text(document.text()))
        paths = list(_differences(old, new))
        if not paths:
            raise InputError("nothing has changed yet. Change the model, and then keep it.")
        changes = {address_of(path): at(new, path) for path in paths}
        is_faithful = False
        with suppress(InputError):
            again = _data(changed(earlier, changes, must_matter=False))
            is_faithful = not any(_differences(again, new))
        if not is_faithful:
            raise InputError(NOT_A_SCENARIO)
        written = Document(self.earlier).data
        for path in paths:
            if (value := at(written, path) or at(old, path)) is None:
                document.remove(path)
            else:
                document.put(path, value)
        document.put(("scenarios", self.name), changes)
