"""Sets up .venv if need be, rebuilds the engine, and then does one thing.

python3 dev.py example      run an example model
python3 dev.py test [ARGS]  run the tests; ARGS go to pytest
python3 dev.py lint         run ruff and mypy
python3 dev.py bench [ARGS] compare speed with other simulators
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str, required: bool = True) -> None:
    status = subprocess.run([PYTHON, *arguments], cwd=ROOT, check=False).returncode
    if status and required:
        sys.exit(status)


def install(extras: str) -> None:
    """Skipped when the same extras were installed from the same pyproject.toml."""
    stamp = VENV / f"installed-{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing into .venv and compiling the engine. This takes a few minutes, once.", flush=True)
        python("-m", "pip", "install", "--quiet", "setuptools>=77", "cython>=3.1")
        python("setup.py", "--quiet", "build_ext", "--inplace")
        python("-m", "pip", "install", "--quiet", "--no-build-isolation", "--editable", f".[{extras}]")
        stamp.write_text(wanted)
    # A stale compiled module would hide an edit to its source.
    python("setup.py", "--quiet", "build_ext", "--inplace")
    python("-m", "compileall", "-q", "src")  # as an install would, so that commands start as fast here


def main(command: str = "", *arguments: str) -> None:
    if command not in ("example", "test", "lint", "bench"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sojourn needs Python 3.11 or later.")
    install("bench" if command == "bench" else "dev")
    if command == "example":
        python("-m", "sojourn", "run", "src/sojourn/examples/branch.yaml")
    elif command == "test":
        python("-m", "pytest", "-q", *(arguments or ["-n", "auto"]))
    elif command == "lint":
        python("-m", "ruff", "check", ".")
        python("-m", "ruff", "format", "--check", ".")
        python("-m", "mypy", "--strict", "src")
    else:
        python("-m", "pip", "install", "--quiet", "--only-binary", ":all:", "cimba", required=False)
        python("benchmarks/compare.py", *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
