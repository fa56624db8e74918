"""Sets up .venv if need be, rebuilds the engine, and then does one thing.

python3 dev.py example        run an example model
python3 dev.py test [ARGS]    run the tests; ARGS go to pytest
python3 dev.py lowest [ARGS]  the same, with each library at its lower bound, in build/lowest
python3 dev.py lint           run ruff and mypy, and build the manual, which fails on a broken link
python3 dev.py docs [ARGS]    open the manual as a site; ARGS go to `zensical serve`
python3 dev.py bench [ARGS]   compare speed with other simulators
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
LOWEST = ROOT / "build" / "lowest"


class Checkout(NamedTuple):
    """A folder with the sources, and a .venv in which they are installed."""

    root: Path

    @property
    def interpreter(self) -> Path:
        return self.root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def python(self, *arguments: str, required: bool = True, folder: Path | None = None) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            [self.interpreter, *arguments], cwd=folder or self.root, env=environment, check=False
        )
        if done.returncode and required:
            sys.exit(done.returncode)

    def install(self, extras: str, first: list[str], more: list[str]) -> None:
        """`first` is needed for the build. Skipped if this pyproject.toml is already installed."""
        stamp = self.root / ".venv" / f"installed-{extras}"
        wanted = hashlib.sha256(
            (self.root / "pyproject.toml").read_bytes() + bytes(self.root)
        ).hexdigest()
        if not self.interpreter.exists():
            venv.create(stamp.parent, with_pip=True)
        if not stamp.exists() or stamp.read_text() != wanted:
            print(
                f"Installing into {stamp.parent} and compiling the engine. "
                "This takes a few minutes, once.",
                flush=True,
            )
            self.python("-m", "pip", "install", "--quiet", *first)
            self.python("setup.py", "--quiet", "build_ext", "--inplace")
            self.python(
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-build-isolation",
                "--editable",
                f".[{extras}]",
                *more,
            )
            stamp.write_text(wanted)
        # A stale compiled module would hide an edit to its source.
        self.python("setup.py", "--quiet", "build_ext", "--inplace")
        self.python(
            "-m", "compileall", "-q", "src"
        )  # as an install would, so that commands start as fast here


def requirements() -> tuple[list[str], list[str], list[str]]:
    """What the build needs, what users may install, and the tools that only development needs."""
    import tomllib  # an older Python has none, and must get as far as being told so

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    build, extras = (
        settings["build-system"]["requires"],
        settings["project"]["optional-dependencies"],
    )
    libraries = [*settings["project"]["dependencies"], *extras["cluster"], *extras["studio"]]
    return build, libraries, [tool for tool in extras["dev"] if tool not in build + libraries]


def pinned(wanted: list[str]) -> list[str]:
    if unbounded := [each for each in wanted if ">=" not in each]:
        sys.exit(f"In pyproject.toml, give a lower bound to {', '.join(unbounded)}.")
    return [each.replace(">=", "==") for each in wanted]


def lowest_checkout() -> Checkout:
    """A copy, so that its engine is compiled by the lowest Cython and yours is left alone."""
    if sys.version_info[:2] != (3, 11):
        sys.exit(
            "Run this with Python 3.11. The lowest versions have no wheels for the latest Pythons."
        )
    shutil.rmtree(LOWEST / "src", ignore_errors=True)
    shutil.copytree(
        ROOT / "src", LOWEST / "src", ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    )
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy2(ROOT / name, LOWEST)
    build, libraries, tools = requirements()
    # Stubs ask for recent versions of what they describe.
    testing = [tool for tool in tools if tool not in ("mypy", "ruff") and "stubs" not in tool]
    checkout = Checkout(LOWEST)
    checkout.install("cluster,studio", pinned(build), [*pinned(build + libraries), *testing])
    return checkout


def main(command: str = "", *arguments: str) -> None:
    if command not in ("example", "test", "lowest", "lint", "docs", "bench"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sojourn needs Python 3.11 or later.")
    if command == "lowest":
        python = lowest_checkout().python
    else:
        extras = "bench" if command == "bench" else "dev,docs"
        Checkout(ROOT).install(extras, requirements()[0], [])
        python = Checkout(ROOT).python
    if command == "example":
        python("-m", "sojourn", "run", "src/sojourn/examples/branch.yaml")
    elif command in ("test", "lowest"):
        python("-m", "pytest", "-q", *(arguments or ["-n", "auto"]), folder=ROOT)
    elif command == "lint":
        python("-m", "ruff", "check", ".")
        python("-m", "ruff", "format", "--check", ".")
        python("-m", "mypy", "--strict", "src")
        python("-m", "zensical", "build", "--strict", "--clean")
    elif command == "docs":
        with contextlib.suppress(KeyboardInterrupt):
            python("-m", "zensical", "serve", *(arguments or ["--open"]))
    else:
        python("-m", "pip", "install", "--quiet", "--only-binary", ":all:", "cimba", required=False)
        python("benchmarks/compare.py", *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
