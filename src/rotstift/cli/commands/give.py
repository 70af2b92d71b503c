"""`rotstift give`: an imitation test, from its sentences to its scores."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.languages import plain_code, report_languages
from rotstift.cli.serving import SETTINGS, pop_project_settings
from rotstift.files import digest, is_database
from rotstift.language.items import stored_languages

if TYPE_CHECKING:
    from rotstift.project import Project

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("items", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--project", "path", type=click.Path(dir_okay=False, path_type=Path), help="The project file.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Your page's port; by default a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--language", metavar="NAME", callback=plain_code, help="[default: found from the sentences]")
@click.option(
    "--rubric", metavar="NAME|PATH", help="[default: weit, points where that lacks the language, ortega if oral]"
)
@click.option("--scorer", type=click.Choice(["hybrid", "rules"]), help="[default: hybrid]")
@click.option("--oral", is_flag=True, help="Learners listen and speak. [default: if ITEMS has a column audio]")
@click.option("--learners", type=_FILE, help="A text file with a learner on each line. Each gets a code.")
@click.option("--open", "opened", is_flag=True, help="Open the test to learners at once, on this machine.")
@click.option("--learner-port", type=click.IntRange(0, 65535), default=0, help="For --open and --share.")
@click.option("--share", "host", metavar="HOST", help="Open it on the network over TLS, under this name or address.")
@click.option("--certificate", type=_FILE, help="For --share, in PEM. Without it, browsers show a warning.")
@click.option("--key", type=_FILE, help="The certificate's key, in PEM.")
@click.option("--static", type=click.Path(path_type=Path), help="Only write the test to this folder or ZIP file.")
def command(items: Path | None, path: Path | None, **options: Any) -> None:
    """Give a written or oral imitation test in the browser, and score it as the answers arrive.

    ITEMS is a text file with a sentence on each line, in which * marks those for practice, or a table with a column
    `stimulus`, or a project. The project is named after it, and lies in the current folder. The same command
    continues it later. Without ITEMS, you get twenty German sample sentences, which are not validated.

    A column `audio` names your recordings of the sentences. With --oral, you can record them on the page.
    """
    from rotstift.project.giving import codes
    from rotstift.tables.formats.opening import read_text
    from rotstift.web import write_static

    settings = pop_project_settings(dict.fromkeys(SETTINGS) | options)
    with _project(items, path, settings, oral=options["oral"]) as project:
        click.echo(f"Project: {project.path}", err=True)
        report_languages(stored_languages([sheet.item for sheet in project.included], project.settings.language))
        if options["learners"]:
            codes.add_codes(project, codes.parse_learners(read_text(options["learners"]).splitlines()))
            for learner in codes.progress(project):
                click.echo(f"{learner.code}\t{learner.person.id}")
        if options["static"]:
            write_static(project, options["static"])
            click.echo(f"Wrote {options['static']}. Its README.txt says where the answers go.")
        else:
            _serve(project, options)


def _project(items: Path | None, path: Path | None, settings: dict[str, Any], *, oral: bool) -> "Project":
    """Make the project, or open the one that was made of these sentences."""
    from dataclasses import replace

    from rotstift.project import SUFFIX, Project
    from rotstift.project.giving import preparing, sentences, stimuli
    from rotstift.project.giving.design import ImitationTest
    from rotstift.project.storage import imports

    if is_project := items is not None and (items.suffix == SUFFIX or is_database(items)):
        items, path = None, items
    path = path or Path((items or sentences.SAMPLE).stem + SUFFIX)
    if not path.exists() and not is_project:
        items = items or sentences.SAMPLE
        test = ImitationTest(sentences.read_sentences(items), oral=oral)
        project = preparing.create(path, test, sentences.read_recordings(items), **settings)
        imports.remember_inputs(project.store, [digest(items)])
        return project
    project = Project(path)
    try:
        test = preparing.given_test(project)
        named = sentences.read_recordings(items) if items else {}
        if (oral or named) and not test.oral:
            raise click.ClickException(f"{path} exists already, as a written test. Give --project with a new name.")
        listed = sentences.read_sentences(items) if items else test.sentences
        # The file that the project was made of fits it, even if its sentences were edited on the page since.
        if items and listed != test.sentences and not imports.is_input(project.store, digest(items)):
            raise click.ClickException(
                f"{path} exists already, and has other sentences than {items}. "
                f"Continue it with “rotstift give {path}”, or give --project with a new name."
            )
        if added := {own.text: named[own.text] for own in stimuli.unrecorded(project.store, test) if own.text in named}:
            stimuli.add_recordings(project, added)
        if language := settings.pop("language", None):
            preparing.save(project, replace(test, language=language, letters=None))
        project.configure(**settings)
    except BaseException:
        project.close()
        raise
    return project


def _serve(project: "Project", options: dict[str, Any]) -> None:
    from rotstift.web import Desk, OpenTest, serve

    def announce(link: str) -> None:
        if desk.open_test:
            click.echo(f"The test is open. The learners' link: {desk.open_test.address}")
        click.echo(f"Rotstift is ready. Open this link, and stop with Ctrl-C:\n{link}")

    with closing(Desk(project)) as desk:
        if options["opened"] or options["host"]:
            place = options["learner_port"], options["host"] or "", options["certificate"], options["key"]
            desk.open_test = opened = OpenTest(project, *place, hear=desk.hearing.resume)
            if opened.self_signed:
                click.echo("Without --certificate, each learner's browser first shows a full-page warning.", err=True)
        serve(desk, options["port"], announce, browser=not options["no_browser"])
