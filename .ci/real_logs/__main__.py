"""Checks `sojourn fit` on three real logs, given their folder.

The logs belong to others, so they are not in this repository.
"""

import sys
from pathlib import Path

import azure_trace
import bank
import production

failures = 0
for log in (bank, azure_trace, production):
    for name, is_right in log.checks(Path(sys.argv[1])):
        failures += not is_right
        print("ok  " if is_right else "FAIL", name, flush=True)
sys.exit(bool(failures))
