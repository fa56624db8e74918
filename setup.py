"""Compiles the engine. Any failure here fails the install: there is no slow fallback."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ENGINE = Path("src/sojourn/engine")

# Fused multiply-add rounds differently from Python, and compiled runs must equal uncompiled ones.
FLAGS = ["/fp:precise"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "auto_pickle": False,
    "binding": False,
    "boundscheck": False,
    "cdivision": True,
    "infer_types": True,
    "initializedcheck": False,
    "wraparound": False,
}


def extension(declarations: Path) -> Extension:
    hand_tuned = declarations.with_suffix(".pyx")
    source = hand_tuned if hand_tuned.exists() else declarations.with_suffix(".py")
    return Extension(f"sojourn.engine.{declarations.stem}", [source.as_posix()], extra_compile_args=FLAGS)


setup(
    ext_modules=cythonize(
        [extension(declarations) for declarations in sorted(ENGINE.glob("*.pxd"))],
        build_dir="build/c",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
        annotate=bool(os.environ.get("SOJOURN_ANNOTATE")),
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
