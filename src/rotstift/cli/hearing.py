"""The options and steps of a command that transcribes recordings."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rotstift.cli.options import together
from rotstift.cli.progress import progress_bar
from rotstift.tables import Sitting

if TYPE_CHECKING:
    from rotstift.speech import HeardResponse, Journal

_MOST_PROBLEMS = 25

hearing_options = together(
    click.option(
        "--speech-model",
        metavar="NAME|FOLDER",
        help="The Whisper that transcribes recordings: tiny, base, small, or a folder.  [default: small]",
    ),
    click.option(
        "--stimuli-audible/--stimuli-inaudible",
        "played",
        default=None,
        help="Whether a recording of a whole test holds the played stimuli.  [default: found from each recording]",
    ),
)


def journal_beside(out: Path | None) -> "Journal":
    """Return the journal of a run that writes this file. It lies in plain sight, where the transcripts will be."""
    from rotstift.speech import Journal

    return Journal(out and out.with_name(f"{out.name}.unfinished"))


def hear_sitting(
    sitting: Sitting, languages: Mapping[str, str], model: str | None, played: bool | None, journal: "Journal"
) -> dict[int, "HeardResponse"]:
    """Transcribe the recordings, and name those that could not be."""
    from rotstift.speech import hear_responses, speech_model

    recogniser = speech_model(model)
    if journal.earlier:
        click.echo(f"Going on with the run in {journal.path}.", err=True)
    elif journal.path:
        click.echo(
            f"Transcribing with {recogniser.name}. If interrupted, the same command goes on from there.", err=True
        )
    else:
        click.echo(f"Transcribing with {recogniser.name}. Only with -o can an interrupted run go on.", err=True)
    with progress_bar("Transcribing") as progress:
        heard = hear_responses(
            sitting.responses, languages, recogniser, played=played, journal=journal, progress=progress
        )
    problems = list(dict.fromkeys(str(one.hearing.problem) for one in heard.values() if one.hearing.problem))
    for problem in problems[:_MOST_PROBLEMS]:
        click.echo(problem, err=True)
    return heard
