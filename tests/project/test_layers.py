"""Imports run one way: from the hosts down to the mathematics."""

import ast
import re
from importlib.util import resolve_name

import pytest
from tools import PROJECT

# Each part may import those before it.
PARTS = ["core", "tables", "analysis", "files", "sheet", "books", "hosts", "cli"]
CORE = ["families", "algebra", "solvers", "inference", "diagnostics"]


def parts_used_by(path, parent):
    package = ".".join(path.relative_to(PROJECT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for name in node.names:
                yield f"{module}.{name.name}".removeprefix(f"{parent}.").split(".")[0]


@pytest.mark.parametrize(("parent", "parts"), [("irls_xl", PARTS), ("irls_xl.core", CORE)])
def test_a_part_imports_only_those_before_it(parent, parts):
    for place, part in enumerate(parts):
        paths = list(PROJECT.joinpath(*parent.split("."), part).rglob("*.py"))
        assert paths
        for path in paths:
            assert set(parts_used_by(path, parent)).isdisjoint(parts[place + 1 :]), path


def test_formulas_workbooks_and_hosts_read_no_files():
    for part in "sheet", "books", "hosts":
        for path in (PROJECT / "irls_xl" / part).rglob("*.py"):
            assert "files" not in set(parts_used_by(path, "irls_xl")), path


def test_no_test_file_is_imported():
    imported = re.compile(r"^\s*(from|import) .*\b(test_\w+|conftest)\b", re.MULTILINE)
    paths = list((PROJECT / "tests").rglob("*.py"))
    assert len(paths) > 50
    assert [path.name for path in paths if imported.search(path.read_text(encoding="utf-8"))] == []
