"""The options and steps that `grade` and `demo` share: a project's settings, and serving its page."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.languages import plain_code, report_languages
from rotstift.cli.options import together
from rotstift.language.items import stored_languages
from rotstift.records import parse_number

if TYPE_CHECKING:
    from rotstift.project import Project

SETTINGS = (
    "language",
    "target",
    "method",
    "embeddings",
    "threshold",
    "budget",
    "seed",
    "scorer",
    "rubric",
    "speech_model",
)


class _Share(click.ParamType[float]):
    """A share, written as 40%, 40 or 0.4."""

    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        number = parse_number(text.removesuffix("%"))
        if number is None:
            self.fail("Write a share as 40% or 0.4.", param, ctx)
        return number / 100 if text.endswith("%") or number > 1 else number


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
serving_options = together(
    click.option("--project", "path", type=click.Path(dir_okay=False, path_type=Path), help="The project file."),
    click.option("--port", type=click.IntRange(0, 65535), default=0, help="The page's port; by default a free one."),
    click.option("--no-browser", is_flag=True, help="Only print the page's address."),
    click.option("--target", type=_Share(), help="The accuracy at which an item is done.  [default: 95%]"),
    click.option("--method", type=click.Choice(["adaptive", "paper"]), help="For short answers.  [default: adaptive]"),
    click.option("--budget", type=_Share(), help="The paper's method: the share of answers to grade.  [default: 40%]"),
    click.option("--threshold", type=float, help="The paper's method: the similarity that joins a cluster."),
    click.option("--embeddings/--no-embeddings", default=None, help="Without them, short answers need no model."),
    click.option("--seed", type=click.IntRange(0), help="The seed of the methods.  [default: 0]"),
    click.option("--scorer", type=click.Choice(["hybrid", "rules"]), help="For imitations.  [default: hybrid]"),
    click.option("--rubric", metavar="NAME|PATH", help="For imitations.  [default: weit; for recordings, ortega]"),
    click.option(
        "--speech-model", metavar="NAME|FOLDER", help="For recordings: tiny, base or small.  [default: small]"
    ),
    click.option(
        "--language",
        metavar="NAME",
        callback=plain_code,
        help="Of the items that name none, such as de or German.  [default: found from the texts]",
    ),
    click.option("--share", "host", metavar="HOST", help="Let raters in over TLS, under this name or address."),
    click.option("--share-port", type=click.IntRange(0, 65535), default=8443, show_default=True, help="For --share."),
    click.option("--certificate", type=_FILE, help="For --share, in PEM. Without it, Rotstift makes one."),
    click.option("--key", type=_FILE, help="The certificate's key, in PEM."),
)


def pop_project_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the project's settings from a command's options. Those not given keep their stored values."""
    from rotstift.imitation import RUBRIC_NAMES, load_rubric

    settings = {name: value for name in SETTINGS if (value := options.pop(name)) is not None}
    if "threshold" in settings or "budget" in settings:
        if settings.setdefault("method", "paper") != "paper":
            raise click.UsageError("--threshold and --budget belong to --method paper.")
        settings = {"threshold": None, "budget": None} | settings
    if "speech_model" in settings:
        from rotstift.project.recordings.hearing import checked_model

        settings["speech_model"] = checked_model(settings["speech_model"])
    if rubric := settings.get("rubric"):
        own = rubric not in RUBRIC_NAMES
        settings |= {"rubric": Path(rubric).name, "rubric_text": load_rubric(rubric).text if own else ""}
    return settings


def serve_page(project: "Project | None", options: dict[str, Any], settings: dict[str, Any]) -> None:
    """Serve the page until Ctrl-C. Without a project, the start page makes one with these settings."""
    from rotstift.web import Desk, serve, share

    def announce(link: str) -> None:
        click.echo(f"Rotstift is ready. Open this link, and stop with Ctrl-C:\n{link}")

    with closing(Desk(project, None if project else options["path"], settings)) as desk:
        if project:
            click.echo(f"Project: {project.path}", err=True)
            report_languages(stored_languages([sheet.item for sheet in project.included], project.settings.language))
        if options["host"]:
            if project is None:
                raise click.UsageError("--share needs a file or a project.")
            sharing = share(desk, options["host"], options["share_port"], options["certificate"], options["key"])
            click.echo(
                f"Raters' links are on the Raters page. SHA-256 of the certificate: {sharing.fingerprint}", err=True
            )
        serve(desk, options["port"], announce, browser=not options["no_browser"])
