"""Copies the folder of real JMT files, with exact figures for one that it expects to be refused.

The file's weighted sharing is now translated. Its figures come from a Markov chain of 1,218
states: the order at Queue 1, Class1's jobs in each of four Erlang phases, and Class2's branch of
its hyperexponential. At Queue 2, a job's share is its weight over 10 n1 + n2.
"""

import json
import shutil
import sys
from pathlib import Path

EXACT = {
    "refuse_discriminatory_ps.jsimg": {
        "estimates": {
            "Queue 1[Class1].jobs": 0.364264,
            "Queue 2[Class1].jobs": 2.818011,
            "Queue 2[Class2].jobs": 0.893312,
            "Delay 1[Class1].jobs": 1.817725,
            "system[Class1].throughput": 0.363545,
            "system[Class2].throughput": 0.042090,
        }
    }
}

source, target = map(Path, sys.argv[1:])
shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
expected = target / "expected.json"
expected.write_text(json.dumps(json.loads(expected.read_bytes()) | EXACT))
