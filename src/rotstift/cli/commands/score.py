"""`rotstift score`: score an imitation test, from files to a table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from rotstift.cli.hearing import hear_sitting, hearing_options, journal_beside
from rotstift.cli.imitation import imitation_languages, outcome_lines, rubric_option
from rotstift.cli.languages import language_option
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import input_files, read_files, reading_options
from rotstift.files import check_output
from rotstift.records import DOUBTFUL_BELOW, Grade, Response, Results, Source, Target
from rotstift.tables import TABLE_SUFFIXES, Cell, Sitting, check_suffix, csv_text, export, write_table

if TYPE_CHECKING:
    from rotstift.imitation import ImitationScore, Rubric
    from rotstift.speech import HeardResponse

# The score of each response that has a stimulus, by its index in the sitting.
Scores = Mapping[int, "ImitationScore"]
# What the machine heard in each recording that no person has transcribed, by the same index.
Heard = Mapping[int, "HeardResponse"]
_ORAL_RUBRIC = "ortega"
_RECORDING_HEADERS = ("transcribed_by", "doubtful_words", "recording", "audio_start", "audio_end")
_NO_STIMULUS = "Not scored: the item has no stimulus."


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", "out", type=click.Path(path_type=Path), help="A .csv or .xlsx file. Without it, CSV is printed."
)
@rubric_option
@language_option
@click.option(
    "--scorer",
    type=click.Choice(["hybrid", "rules", "paper-rules", "neural"]),
    default="hybrid",
    show_default=True,
    help="hybrid downloads a language model at first use; rules needs none.",
)
@click.option("--model", type=click.Path(path_type=Path), help="For the neural scorer: a folder from `rotstift train`.")
@click.option(
    "--layout",
    type=click.Choice(["long", "tidy", "wide", "totals"]),
    default="long",
    show_default=True,
    help="long has reasons and measures; tidy counts each category of deviation; the others have a row per person.",
)
@click.option("--german-excel", is_flag=True, help="Write CSV with semicolons and decimal commas.")
@hearing_options
@reading_options
def command(
    files: Sequence[Path],
    out: Path | None,
    rubric: str,
    language: str | None,
    scorer: str,
    model: Path | None,
    layout: str,
    german_excel: bool,
    speech_model: str | None,
    played: bool | None,
    **reading: Any,
) -> None:
    """Score an elicited imitation test.

    FILES are tables or folders with the responses. The stimuli are in a column `stimulus`, or in the table of --items.
    Recordings are transcribed first, and their rubric is ortega unless you name another.
    """
    from rotstift.imitation import load_rubric, scorer_label

    inputs = [*input_files(files, reading["items"]), Path(rubric)]
    if out is not None:
        check_suffix(out, TABLE_SUFFIXES)
        check_output(out, inputs)
    elif layout != "long":
        raise click.UsageError(f"--layout {layout} writes a file. Name it with -o.")
    rules = load_rubric(rubric)
    sitting = read_files(files, **reading)
    audios = [response.audio for response in sitting.responses if response.audio]
    if audios and click.get_current_context().get_parameter_source("rubric") is ParameterSource.DEFAULT:
        click.echo(f"Recordings are scored by the rubric {_ORAL_RUBRIC}. --rubric chooses another.", err=True)
        rules = load_rubric(_ORAL_RUBRIC)
    languages = imitation_languages(sitting, rules, language)
    if rules.method == "structure":
        sitting = _without_fillers(sitting)
    heard: Heard = {}
    journal = journal_beside(out) if audios else None
    if journal:
        heard = hear_sitting(sitting, languages, speech_model, played, journal)
        sitting = _transcribed(sitting, heard)
    scores = _score(sitting, heard, rules, scorer, model, languages)
    label = scorer_label(scorer)
    if out is None:
        text = csv_text(*_long_table(sitting, heard, scores, label, languages), german_excel=german_excel)
        click.echo(text.encode("utf-8"), nl=False)
        notes = []
    elif layout == "long":
        headers, rows = _long_table(sitting, heard, scores, label, languages)
        notes = write_table(out, headers, rows, german_excel=german_excel, inputs=inputs)
    else:
        # This loads the project package and its libraries, which the long layout does not need.
        from rotstift.project.kinds.imitation.explanation import ScoreExplanation

        results = _results(sitting, heard, scores, label, languages)
        explanations = {index: ScoreExplanation(scores, index) for index in scores}
        notes = export(results, out, layout, german_excel=german_excel, explanations=explanations, inputs=inputs)
    if journal:
        journal.remove()
    for line in (*notes, *outcome_lines(sitting, scores), *_summary(scores.values(), heard, out)):
        click.echo(str(line), err=True)


def _without_fillers(sitting: Sitting) -> Sitting:
    """Leave out the stimuli that have no target, since ungraded responses would leave everyone without a total."""
    fillers = {item.id for item in sitting.items if item.stimulus and not item.target}
    items = [item for item in sitting.items if item.id not in fillers]
    return replace(sitting, items=items, responses=[one for one in sitting.responses if one.item not in fillers])


def _transcribed(sitting: Sitting, heard: Heard) -> Sitting:
    responses = list(sitting.responses)
    for index, (audio, hearing) in heard.items():
        responses[index] = replace(responses[index], text=hearing.text, audio=audio)
    return replace(sitting, responses=responses)


def _score(
    sitting: Sitting, heard: Heard, rubric: "Rubric", scorer: str, model: Path | None, languages: Mapping[str, str]
) -> Scores:
    """Score the responses to the items that `languages` names."""
    from rotstift.imitation import score_imitations

    targets = {item.id: item.target for item in sitting.items}
    by_language = defaultdict(list)
    for index, response in enumerate(sitting.responses):
        if response.item in languages:
            by_language[languages[response.item], index in heard].append(index)
    scores: dict[int, ImitationScore] = {}
    for (language, spoken), indices in by_language.items():
        responses = [sitting.responses[index] for index in indices]
        pairs = [(response.stimulus, response.text, targets[response.item]) for response in responses]
        with progress_bar("Scoring") as progress:
            if spoken:
                from rotstift.speech import score_hearings

                given = [(pair[0], heard[index].hearing, pair[2]) for index, pair in zip(indices, pairs, strict=True)]
                found = score_hearings(given, rubric, language, scorer, model=model, progress=progress)
            else:
                found = score_imitations(pairs, rubric, language, scorer, model=model, progress=progress)
        scores.update(zip(indices, found, strict=True))
    return scores


def _grade(response: Response, result: "ImitationScore | None") -> tuple[float | None, Source, float | None]:
    """Return a response's grade, where that comes from, and its confidence."""
    if result is None or result.score is None:
        return None, Source.UNGRADED, None
    return result.score, Source.AUTOMATIC if response.text else Source.BLANK, result.confidence


def _results(sitting: Sitting, heard: Heard, scores: Scores, scorer: str, languages: Mapping[str, str]) -> Results:
    labels = dict.fromkeys(scores, scorer) | {
        index: f"{scorer}, transcribed by {one.hearing.model}" for index, one in heard.items() if one.hearing.model
    }
    grades = [
        Grade(*_grade(response, scores.get(index)), scorer=labels.get(index, ""))
        for index, response in enumerate(sitting.responses)
    ]
    items = [replace(item, language=languages.get(item.id, item.language)) for item in sitting.items]
    return Results(sitting.people, items, sitting.responses, grades)


def _long_table(
    sitting: Sitting, heard: Heard, scores: Scores, scorer: str, languages: Mapping[str, str]
) -> tuple[list[str], Iterator[list[Cell]]]:
    """Return the headers and a row for each response.

    The file's own scores, where it has any, go into `human_score`, ready for `rotstift evaluate`.
    """
    from rotstift.imitation import Measures

    rated = any(response.score is not None for response in sitting.responses)
    headers = ["student", "item", "response", "score", "source", "confidence", "reasons", *Measures._fields, "stimulus"]
    if rated:
        headers.append("human_score")
    targets = {item.id: item.target.cells() for item in sitting.items if item.target}
    spoken = any(response.audio for response in sitting.responses)
    unmeasured = [None] * len(Measures._fields)

    def rows() -> Iterator[list[Cell]]:
        for index, response in enumerate(sitting.responses):
            result = scores.get(index)
            row: list[Cell] = [response.student, response.item, response.text, *_grade(response, result)]
            row.append(result.reasons() if result else _NO_STIMULUS)
            row += result.measures if result and result.measures else unmeasured
            row.append(response.stimulus)
            if rated:
                row.append(response.score)
            row += [scorer, languages[response.item]] if result else ["", ""]
            row.append(str(result.caveat) if result and result.caveat else None)
            if targets:
                row.append(result.outcome if result else None)
                row += targets.get(response.item, [None] * len(Target.HEADERS))
            if spoken:
                row += _recording_cells(response, heard.get(index))
            yield row

    headers += ["scorer", "language", "caveat", *(("outcome", *Target.HEADERS) if targets else ())]
    return [*headers, *(_RECORDING_HEADERS if spoken else ())], rows()


def _recording_cells(response: Response, heard: "HeardResponse | None") -> list[Cell]:
    """Return the cells under `_RECORDING_HEADERS`."""
    if not (audio := response.audio):
        return [None] * len(_RECORDING_HEADERS)
    place: list[Cell] = [audio.file, audio.start if audio.end else audio.start or None, audio.end]
    if heard is None:
        return ["person" if response.text else None, None, *place]
    hearing = heard.hearing
    return [None if hearing.problem else f"machine ({hearing.model})", " ".join(hearing.doubtful_words()), *place]


def _summary(scores: "Collection[ImitationScore]", heard: Heard, out: Path | None) -> Iterator[str]:
    counts = Counter(result.score for result in scores if result.score is not None)
    spread = ", ".join(f"{count} × {score:g}" for score, count in sorted(counts.items()))
    yield f"Scored: {counts.total()} ({spread})."
    if doubtful := sum(result.score is not None and result.confidence < DOUBTFUL_BELOW for result in scores):
        yield f"Worth a look, with a confidence below {DOUBTFUL_BELOW}: {doubtful}. `rotstift grade` lists them."
    if unheard := sum(one.hearing.problem is not None for one in heard.values()):
        yield f"Not transcribed, and left without a score: {unheard}. The column “reasons” says why."
    if unscored := len(scores) - counts.total() - unheard:
        yield f"Too long to score automatically, and left without a score: {unscored}."
    if out is not None:
        yield f"Wrote {out}."
