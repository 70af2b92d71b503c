"""The rules of docs/architecture.md that no linter checks."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest
from scipy.sparse import lil_array
from scipy.sparse.csgraph import connected_components

import rotstift

PACKAGE = Path(rotstift.__file__).parent
TREES = {
    file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_text(encoding="utf-8")) for file in PACKAGE.rglob("*.py")
}
SQL = re.compile(r"\b(SELECT .*FROM|INSERT (OR \w+ )?INTO|UPDATE \S+ SET|DELETE FROM|PRAGMA|VACUUM)\b", re.S)


def nodes(kind):
    return [(file, node) for file, tree in TREES.items() for node in ast.walk(tree) if isinstance(node, kind)]


def circles():
    """Imports inside functions and those for type checking count too."""
    graph = pytest.importorskip("grimp").build_graph("rotstift", cache_dir=None)
    modules = sorted(graph.modules)
    imports = lil_array((len(modules), len(modules)))
    for at, module in enumerate(modules):
        for imported in graph.find_modules_directly_imported_by(module):
            imports[at, modules.index(imported)] = 1
    groups = defaultdict(list)
    for module, label in zip(modules, connected_components(imports, connection="strong")[1], strict=True):
        groups[label].append(module)
    return [group for group in groups.values() if len(group) > 1]


def namesakes():
    files = defaultdict(list)
    for file, node in nodes(ast.ClassDef):
        files[node.name.lstrip("_")].append(file)
    return {name: found for name, found in files.items() if len(found) > 1}


def files_with_sql():
    return {file for file, node in nodes(ast.Constant) if isinstance(node.value, str) and SQL.search(node.value)}


def test_no_modules_import_each_other():
    assert circles() == []


def test_no_two_classes_share_a_name():
    assert namesakes() == {}


def test_a_projects_sql_is_in_its_storage_package():
    assert {file for file in files_with_sql() if not file.startswith(("project/storage/", "language/"))} == set()
    assert "project/storage/store.py" in files_with_sql()


def test_every_module_says_what_it_is():
    assert [file for file, tree in TREES.items() if not ast.get_docstring(tree)] == []
