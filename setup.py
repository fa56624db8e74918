"""Compiles the engine. Any failure here fails the install: there is no slow fallback.

The modules that have a .pxd are joined into one before Cython sees them. A call between separate
extensions goes through a pointer, and the hot path is made of small calls.
"""

import ast
import os
import re
import sys
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNEL = Path("src/sojourn/engine/kernel")
JOINED = Path("build/joined/sojourn/engine/kernel")
PRIMITIVES = "core.primitives"
KERNEL_IMPORT = re.compile(
    r"^from sojourn\.engine\.kernel\.(\w+\.\w+) c?import (?:\([^)]*\)|.*)\n", re.MULTILINE
)
CLASS = re.compile(r"^cdef class (\w+)(?:\((\w+)\))?:\n((?:(?: .*)?\n)*)", re.MULTILINE)
FIELDS = re.compile(r"(?:readonly |public )?(long long|\w+\*?) (\w+(?:, \w+)*)")
NUMBERS = {"bint", "double", "int", "long long", "Py_ssize_t", "size_t"}
PREAMBLE = """\
cdef extern from *:
    '''
    #if defined(__GNUC__)
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    /* A run seldom frees an object or raises, so the code for that is kept off the hot path. */
    PyAPI_FUNC(void) _Py_Dealloc(PyObject *) __attribute__((cold));
    PyAPI_FUNC(PyObject *) PyErr_Occurred(void) __attribute__((cold));
    /* What gains a reference has one already. Knowing that, GCC drops many a count up and down. */
    static CYTHON_INLINE void sojourn_incref(PyObject *object) {
        if (Py_REFCNT(object) <= 0) __builtin_unreachable();
        Py_INCREF(object);
    }
    #undef Py_INCREF
    #define Py_INCREF(object) sojourn_incref((PyObject *)(object))
    #endif
    '''
from libc.math cimport INFINITY
from sojourn.engine.kernel.core.primitives cimport (
    Bins, Calendar, Heap, KernelEvent, LinkedList,
    exp_of, exponent_of, floor_of, log_of, pointer_past, pointer_to, power_of, power_of_two,
    prefetch, rarely, remainder_of, spacing_at, sqrt_of,
)
"""

# Fused multiply-add rounds differently from Python, and compiled runs must equal uncompiled ones.
# Nothing traps on a float, and being told so lets GCC put the likely side of a comparison first.
FLAGS = (
    ["/fp:precise"]
    if sys.platform == "win32"
    else ["-O3", "-g0", "-fomit-frame-pointer", "-ffp-contract=off", "-fno-trapping-math"]
)
FLAGS += os.environ.get("SOJOURN_CFLAGS", "").split()  # last, so that they override the ones above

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
    "optimize.unpack_method_calls": False,
}


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def declared_classes(declarations: str) -> list[tuple[str, str, str]]:
    """The name, the base and the body of each class in the text of some .pxd files."""
    return CLASS.findall(re.sub(r" *#.*", "", declarations))


def undeclared_overrides(code: str, declarations: str) -> Iterator[tuple[str, str]]:
    """Cython accepts these without a word, and then calls the base class's method instead."""
    compiled = {"KernelEvent": {"fire"}}
    for name, _, body in declared_classes(declarations):
        compiled[name] = set(re.findall(r"cp?def .*?(\w+)\(", body))
    inherited: dict[str, set[str]] = {}
    for node in (node for node in ast.parse(code).body if isinstance(node, ast.ClassDef)):
        bases = [ast.unparse(base) for base in node.bases]
        inherited[node.name] = {
            method
            for base in bases
            for known in (compiled, inherited)
            for method in known.get(base, ())
        }
        own = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
        yield from (
            (node.name, method)
            for method in (own & inherited[node.name]) - compiled.get(node.name, set())
        )


def with_direct_calls(code: str, declarations: str) -> str:
    """Marks the methods that nothing overrides as final, so that a call needs no table.

    Cython takes no notice of that mark in a .pxd.
    """
    classes = declared_classes(declarations)
    bases = {name: base for name, base, _ in classes}
    methods = {name: set(re.findall(r"cdef .*?(\w+)\(", body)) for name, _, body in classes}
    overridden = set()
    for name, base in bases.items():
        while base in bases:
            overridden |= {(base, method) for method in methods[name]}
            base = bases[base]
    lines = code.splitlines(keepends=True)
    for node in (node for node in ast.parse(code).body if isinstance(node, ast.ClassDef)):
        for each in (each for each in node.body if isinstance(each, ast.FunctionDef)):
            if each.name in methods.get(node.name, ()) and (node.name, each.name) not in overridden:
                lines[each.lineno - 1] = "    @cython.final\n" + lines[each.lineno - 1]
    return "".join(lines)


def fields_of_classes(declarations: str) -> dict[str, dict[str, bool]]:
    """For each class, all its fields, and whether each holds an object."""
    primitives = (KERNEL / "core" / "primitives.pxd").read_text("utf-8")
    fields: dict[str, dict[str, bool]] = {"": {}}
    event = [found for found in declared_classes(primitives) if found[0] == "KernelEvent"]
    for name, base, body in event + declared_classes(declarations):
        fields[name] = dict(fields[base])
        for line in re.findall(r"^    cdef ([^(\n]*)$", body, re.MULTILINE):
            if not (declared := FIELDS.fullmatch(line)):
                sys.exit(f"A reset couldn't restore {name}'s `{line}`. Declare it as `type a, b`.")
            is_object = declared[1] not in NUMBERS and not declared[1].endswith("*")
            fields[name] |= dict.fromkeys(declared[2].split(", "), is_object)
    del fields[""], fields["KernelEvent"]
    return fields


def field_access(declarations: str) -> tuple[str, str]:
    """The code and declarations with which a snapshot saves and restores any compiled object."""
    classes = fields_of_classes(declarations)
    copying = ["def copy_fields(kind, target, source):", "    if kind == -1: pass"]
    listing = ["def references_of(kind, holder):", "    if kind == -1: pass"]
    for kind, (name, fields) in enumerate(classes.items()):
        target, source, holder = (
            f"cython.cast({name}, {x})" for x in ("target", "source", "holder")
        )
        copying += [f"    elif kind == {kind}:", "        pass"]
        copying += [f"        {target}.{field} = {source}.{field}" for field in fields]
        objects = "".join(f"{holder}.{field}, " for field in fields if fields[field])
        listing += [f"    elif kind == {kind}: return ({objects})"]
    code = [f"COMPILED_CLASSES = [{', '.join(classes)}]", *copying, *listing, ""]
    signatures = """
cdef void copy_fields(Py_ssize_t kind, target, source) noexcept
cdef tuple references_of(Py_ssize_t kind, holder)
"""
    return "\n".join(code), signatures


def join_modules() -> Path:
    paths = {f"{path.parent.name}.{path.stem}": path for path in sorted(KERNEL.glob("*/*.pxd"))}
    del paths[PRIMITIVES]
    sources = {name: path.with_suffix(".py").read_text("utf-8") for name, path in paths.items()}
    imports = {name: KERNEL_IMPORT.findall(source) for name, source in sources.items()}
    order = [name for name in TopologicalSorter(imports).static_order() if name in sources]

    def own_code(text: str) -> str:
        text = KERNEL_IMPORT.sub("", text).replace("from __future__ import annotations\n", "")
        return re.sub(r"\bcast\(", "cython.cast(", text)

    code = "\n".join(own_code(sources[name]) for name in order)
    declarations = "\n".join(own_code(paths[name].read_text("utf-8")) for name in order)
    defined = re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE)
    if clashes := {name for name in defined if defined.count(name) > 1}:
        sys.exit(
            f"Compiled modules share one namespace, so rename one of each: {', '.join(clashes)}"
        )
    for name, method in undeclared_overrides(code, declarations):
        sys.exit(
            f"Compiled code would skip {name}.{method}. "
            "Declare it in the .pxd, as the class that it extends does."
        )
    access, signatures = field_access(declarations)
    header = f"from __future__ import annotations\nimport cython\nMODULES = {order}\n"
    write_if_changed(
        JOINED / "compiled.py", header + with_direct_calls(code, declarations) + access
    )
    write_if_changed(JOINED / "compiled.pxd", PREAMBLE + declarations + signatures)
    return JOINED / "compiled.py"


setup(
    ext_modules=cythonize(
        [
            Extension(f"sojourn.engine.kernel.{name}", [file.as_posix()], extra_compile_args=FLAGS)
            for name, file in (
                (PRIMITIVES, KERNEL / "core" / "primitives.pyx"),
                ("compiled", join_modules()),
            )
        ],
        build_dir="build/c",
        include_path=["src", "build/joined"],
        compiler_directives=DIRECTIVES,
        annotate=bool(os.environ.get("SOJOURN_ANNOTATE")),
    ),
    options={"build_ext": {"parallel": 2}},
)
