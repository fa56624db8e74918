"""Sojourn: a discrete-event simulator for networks of queues.

Names are imported on first use, so that the command line starts fast.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sojourn.version import VERSION

if TYPE_CHECKING:
    from sojourn.api import *  # noqa: F403
    from sojourn.model.expressions.shorthand import *  # noqa: F403

__version__ = VERSION

if not TYPE_CHECKING:

    def _public() -> dict[str, Any]:
        modules = map(import_module, ["sojourn.api", "sojourn.model.expressions.shorthand"])
        return {name: getattr(module, name) for module in modules for name in module.__all__}

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return list(_public())
        # `from sojourn import limits` asks here before it imports the submodule.
        if name in ("api", "limits") or name.startswith("_") or name not in (public := _public()):
            raise AttributeError(f"module 'sojourn' has no attribute {name!r}")
        return public[name]

    def __dir__() -> list[str]:
        return [*_public(), "__version__"]
