import ast
import subprocess
import sys
import tomllib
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
