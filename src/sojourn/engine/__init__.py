"""One replication: (plan, seed, index) -> tallies. No files, printing or globals.

Each module with a .pxd beside it is compiled, and all of them into one extension, `kernel`, so that the C compiler
can inline across them. Below, that extension is put in their place. Set SOJOURN_UNCOMPILED=1 to run the same
sources as plain Python, for debugging and coverage.
"""

import importlib.util
import os
import sys
from pathlib import Path

COMPILED = not os.environ.get("SOJOURN_UNCOMPILED")

if COMPILED:
    _kernel = importlib.import_module(f"{__name__}.kernel")
    sys.modules.update({f"{__name__}.{name}": _kernel for name in _kernel.MODULES})
else:
    # The compiled twin would otherwise be found first.
    _spec = importlib.util.spec_from_file_location(f"{__name__}.primitives", Path(__file__).with_name("primitives.py"))
    assert _spec is not None and _spec.loader is not None
    sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[_spec.name])
