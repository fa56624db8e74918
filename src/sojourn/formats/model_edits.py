"""Writing a changed model as an edit of the file that it came from, so that comments and layout are kept."""

from __future__ import annotations

import io
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from sojourn.errors import InputError
from sojourn.formats.model_file import from_text, quoted_if_needed, to_data, to_text
from sojourn.io.text import decoded
from sojourn.model.network import Network


def edited_text(model: Network, source: bytes, folder: Path) -> str:
    """The model's text for a file in `folder`. It is written afresh if an edit of `source` would say something else.

    That happens when the key that changed is shared through a YAML alias.
    """
    wanted = to_data(model, folder)
    yaml, text = YAML(), io.StringIO()
    yaml.width, yaml.preserve_quotes = 1 << 30, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    with suppress(YAMLError, InputError, LookupError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        document = yaml.load(decoded(source))
        _patch(document, to_data(from_text(source)), wanted)
        yaml.dump(document, text)
        if to_data(from_text(text.getvalue())) == to_data(from_text(to_text(model, folder))):
            return text.getvalue().replace(
                "\r\n", "\n"
            )  # comments alone would keep Windows line ends
    return to_text(model, folder)


def _patch(document: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    keys = {str(key): key for key in document}
    for name in old.keys() - new.keys():
        del document[keys[name]]
    for name, value in new.items():
        key = keys.get(name, name)
        if (
            isinstance(value, dict)
            and isinstance(old.get(name), dict)
            and isinstance(document.get(key), dict)
        ):
            _patch(document[key], old[name], value)
        elif value != old.get(name):
            document[key] = quoted_if_needed(value)
