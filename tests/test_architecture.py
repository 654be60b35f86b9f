import ast
import subprocess
import sys
import tomllib
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from factionwatch.tools.cli import COMMANDS
from support import ROOT

FORBIDDEN = {
    "models": ("factionwatch.streams", "factionwatch.tools", "faust", "kafka", "aio", "socket"),
    "streams": ("factionwatch.tools",),
    "streams/state": ("factionwatch.streams.worker", "faust", "kafka", "aio", "asyncio"),
    "tools": (),
}
SOURCES = [
    ROOT / "__init__.py",
    *(path for name in ("models", "streams", "tools") for path in (ROOT / name).rglob("*.py")),
]


def imports(path):
    package = ".".join(["factionwatch", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_run_one_way_and_nothing_is_pickled(folder):
    found = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)]
    assert found
    assert [pair for pair in found if pair[1].startswith((*FORBIDDEN[folder], "pickle"))] == []


def module_of(path):
    """A file as its folders and its name, such as ("models", "text", "tokens")."""
    return path.relative_to(ROOT).with_suffix("").parts


def source_imports():
    """Every pair of a file and one that it imports, even in a function or only for its types."""
    modules = set(map(module_of, SOURCES))
    for path in SOURCES:
        for name in imports(path):
            top, *parts = name.split(".")
            if top == "factionwatch":
                files = [parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"]]
                yield module_of(path), next(f for f in map(tuple, files) if f in modules)


def between_folders(pairs):
    """Each import as one between two sibling folders. A folder and its own sub-folder are one."""
    for importer, imported in pairs:
        for depth, (one, other) in enumerate(zip(importer[:-1], imported[:-1], strict=False), 1):
            if one != other:
                yield importer[:depth], imported[:depth]
                break


def circle(pairs):
    """One circle of imports, each importing the next, or an empty list if there is none."""
    importers = defaultdict(set)
    for importer, imported in pairs:
        importers[imported].add(importer)
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        return ["/".join(member) for member in error.args[1]]
    return []


def test_no_files_import_each_other_in_a_circle():
    pairs = set(source_imports())
    deferred = (("tools", "commands", "bench"), ("tools", "bench", "trials"))
    assert deferred in pairs
    assert circle([*pairs, deferred[::-1]])
    assert circle(pairs) == []


def test_no_folders_import_each_other_in_a_circle():
    pairs = set(source_imports())
    back = (("models", "text", "unused"), ("models", "features", "featurizer"))
    assert circle(between_folders([*pairs, back]))
    assert circle(between_folders(pairs)) == []


def test_the_wheel_names_every_package_and_data_file():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    shipped = set()
    for package in settings["packages"]:
        folder = ROOT.joinpath(*package.split(".")[1:])
        for pattern in ["*.py", *settings["package-data"].get(package, [])]:
            shipped.update(folder.glob(pattern))
    files = [path for name in ("models", "streams", "tools") for path in (ROOT / name).rglob("*")]
    assert {p for p in files if p.is_file() and "__pycache__" not in p.parts} - shipped == set()


def test_help_imports_nothing_heavy():
    program = f"""
import sys
from factionwatch.tools.cli import main
for command in {list(COMMANDS)}:
    main([command, "--help"], standalone_mode=False)
heavy = set("faust kafka aiohttp sklearn scipy nltk pyarrow matplotlib numpy".split())
sys.exit(" ".join(heavy & sys.modules.keys()) or None)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_class_and_public_function_says_what_it_is_for():
    def lacking(body, owner=""):
        for node in body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                if not node.name.startswith("_") and not ast.get_docstring(node):
                    yield owner + node.name
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    yield from lacking(node.body, f"{node.name}.")

    files = [
        path for name in ("models", "streams", "tools") for path in (ROOT / name).rglob("*.py")
    ]
    found = {
        str(path.relative_to(ROOT)): list(lacking(ast.parse(path.read_text()).body))
        for path in files
    }
    assert {path: names for path, names in found.items() if names} == {}
