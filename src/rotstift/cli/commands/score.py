"""`rotstift score`: score an imitation test, from files to a table."""

import atexit
import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from rotstift.cli.imitation import imitation_languages, rubric_option
from rotstift.cli.languages import language_option
from rotstift.cli.progress import progress_bar
from rotstift.cli.reading import input_files, read_files, reading_options
from rotstift.cli.shares import in_shares, possible_shares
from rotstift.files import check_output
from rotstift.messages import Message
from rotstift.records import DOUBTFUL_BELOW, Grade, Response, Results, Source
from rotstift.tables import TABLE_SUFFIXES, Sitting, check_suffix, csv_text, export, write_table
from rotstift.tables.writing.table_files import Cell

if TYPE_CHECKING:
    from rotstift.imitation import ImitationScore, Rubric

_LEAST_SHARE = 500  # responses; fewer are not worth a process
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
    **reading: Any,
) -> None:
    """Score an elicited imitation test.

    FILES are tables or folders with the responses. The stimuli are in a column `stimulus`, or in the table of --items.
    """
    # Scoring makes many small objects and no cycles, so collecting often, or at exit, would only cost time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    from rotstift.imitation import load_rubric, scorer_label

    inputs = [*input_files(files, reading["items"]), Path(rubric)]
    if out is not None:
        check_suffix(out, TABLE_SUFFIXES)
        check_output(out, inputs)
    elif layout != "long":
        raise click.UsageError(f"--layout {layout} writes a file. Name it with -o.")
    rules = load_rubric(rubric)
    sitting = read_files(files, **reading)
    languages = imitation_languages(sitting, rules, language)
    score = partial(_score, sitting, rules, scorer, model)
    notes: list[Message] = []
    label = scorer_label(scorer)
    if layout == "long":
        # The other scorers' models keep the cores busy as it is.
        lines = _lines(sitting, languages, score, possible_shares() if scorer == "rules" else 1)
        table = _table(sitting, lines, label, languages)
        if out is None:
            click.echo(csv_text(*table, german_excel=german_excel).encode("utf-8"), nl=False)
        else:
            notes += write_table(out, *table, german_excel=german_excel, inputs=inputs)
        outcomes: Collection[_Line | ImitationScore] = lines.values()
    else:
        assert out is not None
        scores = score(languages)
        grades = [
            Grade(*_grade(response, scores.get(index)), scorer=label if index in scores else "")
            for index, response in enumerate(sitting.responses)
        ]
        items = [replace(item, language=languages.get(item.id, item.language)) for item in sitting.items]
        results = Results(sitting.people, items, sitting.responses, grades)
        from rotstift.project.kinds.imitation.explanation import ScoreExplanation

        explanations = {index: ScoreExplanation(scores, index) for index in scores}
        notes += export(results, out, layout, german_excel=german_excel, explanations=explanations, inputs=inputs)
        outcomes = scores.values()
    for line in (*notes, *_summary(outcomes, out)):
        click.echo(str(line), err=True)


class _Line(NamedTuple):
    """What the long table shows of a score."""

    score: float | None
    confidence: float
    reasons: str
    measures: Sequence[float] | None


def _score(
    sitting: Sitting, rubric: "Rubric", scorer: str, model: Path | None, languages: Mapping[str, str], bar: bool = True
) -> "dict[int, ImitationScore]":
    """The responses to the items that `languages` names, by their index."""
    from rotstift.imitation import score_imitations

    by_language = defaultdict(list)
    for index, response in enumerate(sitting.responses):
        if response.item in languages:
            by_language[languages[response.item]].append(index)
    scores: dict[int, ImitationScore] = {}
    for language, indices in by_language.items():
        pairs = [(sitting.responses[index].stimulus, sitting.responses[index].text) for index in indices]
        with progress_bar("Scoring") as progress:
            found = score_imitations(pairs, rubric, language, scorer, model=model, progress=progress if bar else None)
        scores.update(zip(indices, found, strict=True))
    return scores


def _lines(
    sitting: Sitting, languages: Mapping[str, str], score: "Callable[..., dict[int, ImitationScore]]", shares: int
) -> dict[int, _Line]:
    items = list(languages.items())
    shares = max(1, min(shares, len(items), len(sitting.responses) // _LEAST_SHARE))

    def work(share: int) -> list[tuple[Any, ...]]:
        scores = score(dict(items[share::shares]), bar=share == 0)
        return [(index, s.score, s.confidence, s.reasons(), s.measures) for index, s in scores.items()]

    return {line[0]: _Line._make(line[1:]) for line in in_shares(work, shares)}


def _grade(response: Response, result: "_Line | ImitationScore | None") -> tuple[float | None, Source, float | None]:
    if result is None or result.score is None:
        return None, Source.UNGRADED, None
    return result.score, Source.AUTOMATIC if response.text else Source.BLANK, result.confidence


def _table(
    sitting: Sitting, lines: Mapping[int, _Line], scorer: str, languages: Mapping[str, str]
) -> tuple[list[str], Iterator[list[Cell]]]:
    """The file's own scores, where it has any, go into `human_score`, ready for `rotstift evaluate`."""
    from rotstift.imitation import Measures

    rated = any(response.score is not None for response in sitting.responses)
    headers = ["student", "item", "response", "score", "source", "confidence", "reasons", *Measures._fields, "stimulus"]
    unscored, unmeasured = _Line(None, 0, _NO_STIMULUS, None), [None] * len(Measures._fields)

    def rows() -> Iterator[list[Cell]]:
        for index, response in enumerate(sitting.responses):
            line = lines.get(index, unscored)
            given, shown = (response.student, response.item, response.text), line.measures or unmeasured
            made = (scorer, languages[response.item]) if index in lines else ("", "")
            scored = (*_grade(response, line), line.reasons, *shown)
            yield [*given, *scored, response.stimulus, *[response.score] * rated, *made]

    return [*headers, *["human_score"] * rated, "scorer", "language"], rows()


def _summary(scores: "Collection[_Line | ImitationScore]", out: Path | None) -> Iterator[str]:
    counts = Counter(result.score for result in scores if result.score is not None)
    spread = ", ".join(f"{count} × {score:g}" for score, count in sorted(counts.items()))
    yield f"Scored: {counts.total()} ({spread})."
    if doubtful := sum(result.score is not None and result.confidence < DOUBTFUL_BELOW for result in scores):
        yield f"Worth a look, with a confidence below {DOUBTFUL_BELOW}: {doubtful}. `rotstift grade` lists them."
    if unscored := len(scores) - counts.total():
        yield f"Too long to score automatically, and left without a score: {unscored}."
    if out is not None:
        yield f"Wrote {out}."
