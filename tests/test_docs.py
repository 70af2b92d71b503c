"""The manual's examples run, its links lead somewhere, and it names every command."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from sittings import WITHOUT_MODELS, read_csv

from rotstift.cli import demo, main
from rotstift.project import Project
from rotstift.tables import read_sitting, write_table

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These would train a model, fetch or copy a gigabyte or open a port on the network.
# Other tests run them on a small scale.
ONLY_PARSED = re.compile(r"models --language| train |--scorer neural| models --to|--share")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.M | re.S)
    return [code for language, code in found if language in languages]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A folder with every file that the manual's commands name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rotstift.web.serve", lambda *_, **__: None)
    stimuli = {row["item"]: row["stimulus"] for row in read_csv(demo.ITEMS) if row["stimulus"]}
    rows = [[*row.values(), stimuli[row["item"]]] for row in read_csv(demo.RESPONSES) if row["item"] in stimuli]
    Path("experiment-folder").mkdir()
    for name in ("responses.csv", "experiment-folder/all.csv"):
        write_table(name, ["student", "item", "response", "score", "stimulus"], rows)
    write_table("stimuli.csv", ["item", "stimulus"], stimuli.items())
    write_table("transcripts.csv", ["stimulus", "response"], [["El tren llega tarde", "el tren [tos] llega tarde"]])
    write_table("scores.csv", ["teacher", "auto"], [[0, 0], [1, 1], [2, 1]])
    everyone = ([*row.values(), f"{row['student'][-2:]}@example.org"] for row in read_csv(demo.RESPONSES))
    write_table("export.csv", ["student", "item", "response", "score", "email"], everyone)
    # Raters who do not mind a misspelling, so that there is something to adapt to.
    misspelt = ("Hamburk", "Hamborg", "Hammburg", "Hampurg", "Hamburch", "Haamburg", "Hamburgh", "Hamburck")
    lenient = [[word, n, f"Zug {n} nach {word}", 4, f"Zug {n} nach Hamburg"] for word in misspelt for n in "ABCDE"]
    write_table("rated.csv", ["student", "item", "response", "score", "stimulus"], lenient)
    shutil.copy(demo.ITEMS, "questions.csv")
    for name in ("export", "sitting"):
        graded = read_sitting("export.csv", items="questions.csv")
        Project.create(f"{name}.rotstift", graded, scores_from="export.csv", **WITHOUT_MODELS).close()
    for name in ("server.pem", "server.key", "scored.csv", "new.csv"):
        Path(name).touch()
    Path("my-model").mkdir()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, str(page), "exec"), names)


def commands(page):
    lines = (line for code in blocks(page, "", "sh") for line in code.splitlines())
    found = (re.match(r"(?:rotstift|python run\.py(?! test))( .*)", line) for line in lines)
    return [match[1] for match in found if match]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, files, cli):
    for command in commands(page):
        name, *arguments = shlex.split(command, comments=True)
        if ONLY_PARSED.search(command):
            main.get_command(None, name).make_context(name, arguments)
        else:
            result = cli(name, *arguments)
            assert result.exit_code == 0, f"{command}\n{result.output}"


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_every_command_and_page_is_named():
    manual = "".join(PAGES.values())
    assert [name for name in main.list_commands(None) if f"rotstift {name}" not in manual] == []
    assert [page.name for page in list(PAGES)[1:] if f"docs/{page.name}" not in PAGES[ROOT / "README.md"]] == []
