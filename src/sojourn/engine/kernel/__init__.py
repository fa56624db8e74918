"""The part of the engine that runs and tallies replications.

Each module has a .pxd beside it, and all are compiled into one extension, so that the C compiler
can inline across them. Below, that extension is put in their place. Set SOJOURN_UNCOMPILED=1 to
run the same sources as plain Python, for debugging and coverage.
"""

import importlib.util
import os
import sys
from pathlib import Path

COMPILED = not os.environ.get("SOJOURN_UNCOMPILED")

if COMPILED:
    _compiled = importlib.import_module(f"{__name__}.compiled")
    sys.modules.update({f"{__name__}.{name}": _compiled for name in _compiled.MODULES})
else:
    # The compiled twin would otherwise be found first.
    _plain = Path(__file__).parent / "core" / "primitives.py"
    _spec = importlib.util.spec_from_file_location(f"{__name__}.core.primitives", _plain)
    assert _spec is not None and _spec.loader is not None
    sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[_spec.name])
