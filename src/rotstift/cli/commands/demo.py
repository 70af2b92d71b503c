"""`rotstift demo`: a simulated sitting to try things on."""

from pathlib import Path
from typing import Any

import click

from rotstift.cli import demo
from rotstift.cli.serving import pop_project_settings, serve_page, serving_options
from rotstift.tables import read_sitting


@click.command()
@serving_options
def command(**options: Any) -> None:
    """Open a simulated German placement test: listening, imitations, grammar and a C-test.

    Its project is demo.rotstift in the current folder. Delete that file to start afresh.
    """
    from rotstift.project import Project

    settings, path = pop_project_settings(options), options["path"] or Path("demo.rotstift")
    if not path.exists():
        sitting = read_sitting(*demo.WHOLE_TEST, items=demo.WHOLE_TEST_ITEMS)
        Project.create(path, sitting, title="Demo", simulated=True, **settings).close()
    with Project(path) as project:
        project.configure(**settings)
        serve_page(project, options, settings)
