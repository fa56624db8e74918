"""The shape of the source: which way imports point, and what a newcomer can expect of a name."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "src"
LAYERS = [
    {"errors", "limits", "notes", "version", "vocabulary"},
    {"io"},
    {"model"},
    {"engine"},
    {"statistics", "theory"},
    {"runner"},
    {"formats"},
    {"render"},
    {"studies"},
    {"api", ""},
    {"studio"},
    {"cli"},
    {"__main__"},
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer}
MOST_MODULES_IN_A_FOLDER = 18


def parsed(source):
    trees = {}
    for path in sorted(source.glob("sojourn/**/*.py")):
        name = ".".join(path.relative_to(source).with_suffix("").parts)
        trees[name.removesuffix(".__init__")] = ast.parse(path.read_bytes())
    return trees


MODULES = parsed(SOURCE)


def imported_names(tree):
    """Wherever the import stands: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute, so that they can be searched for"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            yield from (each.value for each in node.args if isinstance(each, ast.Constant))


def import_graph(modules):
    graph = {}
    for module, tree in modules.items():
        names = (name for name in imported_names(tree) if name.split(".")[0] == "sojourn")
        graph[module] = {name if name in modules else name.rpartition(".")[0] for name in names}
    return graph


def layer_of(module):
    return [*module.split("."), ""][1]


def upward_imports(modules):
    return [
        f"{module} imports {target}"
        for module, targets in import_graph(modules).items()
        for target in sorted(targets)
        if HEIGHTS[layer_of(target)] > HEIGHTS[layer_of(module)]
    ]


def cycle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def between(graph, group_of):
    """The imports from one group of modules to another."""
    groups = defaultdict(set)
    for module, targets in graph.items():
        groups[group_of(module)] |= set(map(group_of, targets)) - {group_of(module)}
    return groups


def study_of(module):
    return ".".join(module.split(".")[:3]) if layer_of(module) == "studies" else module


def test_imports_point_down_the_layers():
    assert upward_imports(MODULES) == []


@pytest.mark.parametrize(
    "group_of", [str, study_of, layer_of], ids=["modules", "studies", "layers"]
)
def test_imports_make_no_cycle(group_of):
    assert cycle_in(between(import_graph(MODULES), group_of)) == []


@pytest.mark.parametrize(
    "line",
    [
        "from sojourn.render.page import Page",
        "from sojourn.render import page",
        "import sojourn.render.page",
        "def show():\n    from sojourn.render.page import Page",
        "if TYPE_CHECKING:\n    from sojourn.render.page import Page",
        "importlib.import_module('sojourn.render.page')",
    ],
)
def test_no_way_of_writing_an_import_escapes_these_rules(line):
    modules = {
        "sojourn.model.network": ast.parse(line),
        "sojourn.render.page": ast.parse("from sojourn.model.network import Network"),
    }
    assert upward_imports(modules) == ["sojourn.model.network imports sojourn.render.page"]
    assert cycle_in(import_graph(modules))


def is_private(part):
    """joblib.externals holds joblib's own copies of other libraries."""
    return part == "externals" or (part.startswith("_") and not part.startswith("__"))


def test_only_the_public_modules_of_libraries_are_imported():
    private = [
        f"{module} imports {name}"
        for module, tree in MODULES.items()
        for name in imported_names(tree)
        if any(map(is_private, name.split(".")))
    ]
    assert private == []


def public(body):
    definitions = (node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef))
    return [node for node in definitions if not node.name.startswith("_")]


CLASSES = [
    (module, node)
    for module, tree in MODULES.items()
    for node in public(tree.body)
    if isinstance(node, ast.ClassDef)
]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, node in CLASSES:
        homes[node.name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def explained_methods(node):
    """An override needs no docstring of its own if the method that it overrides has one."""
    names = {each.name for each in public(node.body) if ast.get_docstring(each)}
    bases = {ast.unparse(base).partition("[")[0] for base in node.bases}
    return names.union(*(explained_methods(base) for _, base in CLASSES if base.name in bases))


def test_every_public_definition_has_a_docstring():
    bare = [module for module, tree in MODULES.items() if not ast.get_docstring(tree)]
    for module, tree in MODULES.items():
        explained = {node.name for node in public(tree.body) if ast.get_docstring(node)}
        bare += [f"{module}.{n.name}" for n in public(tree.body) if n.name not in explained]
    for module, node in CLASSES:
        methods = {each.name for each in public(node.body)} - explained_methods(node)
        bare += [f"{module}.{node.name}.{name}" for name in sorted(methods)]
    assert bare == []


def test_no_folder_is_too_full_to_take_in():
    folders = {path.parent for path in SOURCE.glob("sojourn/**/*.py")}
    sizes = {folder.name: len(list(folder.glob("[!_]*.py"))) for folder in folders}
    assert {name: size for name, size in sizes.items() if size > MOST_MODULES_IN_A_FOLDER} == {}
