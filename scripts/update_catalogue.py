"""Bring the German catalogue in line with the sentences in the source: python scripts/update_catalogue.py

New sentences are added without a translation, and those that have left the source are dropped.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

import jinja2
import polib

PACKAGE = Path(__file__).resolve().parents[1] / "src" / "rotstift"
CATALOGUE = PACKAGE / "locale" / "de.po"


def message_classes(trees: list[ast.Module]) -> set[str]:
    """Return the names of `Message`, `RotstiftError` and all classes that derive from them."""
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names = {"Message", "RotstiftError"}
    while derived := [node.name for node in classes if node.name not in names and names & {*map(_name, node.bases)}]:
        names.update(derived)
    return names


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def sentences() -> Iterator[str]:
    """Yield each literal template of a message or an error, and each `_("…")` of an HTML template."""
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in sorted(PACKAGE.rglob("*.py"))]
    makers = message_classes(trees)
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and _name(node.func) in makers and node.args:
            first = node.args[0]
            if isinstance(first, ast.Constant) and isinstance(first.value, str):
                yield first.value
    for file in sorted(PACKAGE.rglob("*.html")):
        for call in jinja2.Environment().parse(file.read_text(encoding="utf-8")).find_all(jinja2.nodes.Call):
            if isinstance(call.node, jinja2.nodes.Name) and call.node.name == "_":
                yield call.args[0].as_const()


def main() -> None:
    catalogue = polib.pofile(CATALOGUE, wrapwidth=0)
    known = {entry.msgid: entry.msgstr for entry in catalogue}
    catalogue[:] = [polib.POEntry(msgid=text, msgstr=known.get(text, "")) for text in dict.fromkeys(sentences())]
    catalogue.save(CATALOGUE, newline="\n")
    print(f"Without a translation: {len(catalogue.untranslated_entries())} of {len(catalogue)}")


if __name__ == "__main__":
    main()
