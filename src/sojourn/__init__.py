"""Sojourn: a discrete-event simulator for networks of queues.

Names are imported on first use, so that the command line starts fast.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sojourn.version import VERSION

if TYPE_CHECKING:
    from sojourn.api import *  # noqa: F403

__version__ = VERSION

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # `from sojourn import limits` asks here before it imports the submodule.
        if name in ("api", "limits") or (name.startswith("_") and name != "__all__"):
            raise AttributeError(f"module 'sojourn' has no attribute {name!r}")
        api = import_module("sojourn.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module 'sojourn' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*import_module("sojourn.api").__all__, "__version__"]
