"""A printable page for each learner. It holds nothing about anyone else, and no reference answers."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import jinja2

from rotstift.files import replacing
from rotstift.messages import Message
from rotstift.records import Explanation, Person, Results, Source, Transcriber
from rotstift.tables.reading.table import numbered
from rotstift.tables.writing.cells import counted_source, positions_by_learner
from rotstift.tables.writing.class_list import ClassList, out_of
from rotstift.tables.writing.sums import sum_of

_STEM_LENGTH = 58  # at four bytes each, a file's name stays within 255
_COMPRESSION_LEVEL = 1  # a stronger one would double the time of a large export
_LABELS = {
    "title": Message("Feedback"),
    "stimulus": Message("Sentence"),
    "answer": Message("Your answer"),
    "deviations": Message("Differences"),
    "comment": Message("Comment"),
}
_TRANSCRIPTS: dict[Transcriber | None, Message] = {
    Transcriber.MACHINE: Message("Automatic transcript"),
    Transcriber.NOBODY: Message("Recording, not transcribed"),
}
_SOURCES = {
    Source.RATER: Message("graded by a rater"),
    Source.GROUP: Message("confirmed by a rater with similar answers"),
    Source.CARRIED: Message("graded by a rater in an earlier sitting"),
    Source.INFERRED: Message("inferred from similar answers"),
    Source.AUTOMATIC: Message("scored automatically"),
    Source.PLATFORM: Message("marked by the platform"),
    Source.KEY: Message("by the key"),
    Source.BLANK: Message("no answer"),
    Source.UNGRADED: Message("not graded yet"),
}


def write_feedback(
    results: Results,
    listed: ClassList,
    path: Path,
    language: str,
    explanations: Mapping[int, Explanation],
    inputs: Iterable[Path],
) -> None:
    """Write a ZIP file with an HTML page for each learner."""
    source = files(__package__).joinpath("feedback.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    labels = {name: label.text(language) for name, label in _LABELS.items()}
    macros: Any = template.make_module({"language": language, "labels": labels})
    items = {item.id: item for item in results.items}
    positions = positions_by_learner(results)
    learners = [learner for learner in results.people if learner.id in listed.sums.totals]

    # The same few grades of the same items stand on thousands of pages.
    @cache
    def head(name: str, value: float | None, source: Source) -> Any:
        item = items[name]
        heading = item.question or Message("Item {item}", item=item.id).text(language)
        points = "" if value is None else out_of(sum_of(item, value), language)
        return macros.head(heading, points, _SOURCES[source].text(language), item.stimulus)

    def entry(at: int) -> tuple[str, str, str, list[str], str]:
        response, grade, explanation = results.responses[at], results.grades[at], explanations.get(at)
        reasons = explanation.feedback(grade.counted, language) if explanation and response.text else []
        origin = _TRANSCRIPTS[response.transcriber].text(language) if response.transcriber in _TRANSCRIPTS else ""
        start = head(response.item, grade.counted, counted_source(grade))
        return start, response.text, origin, reasons, grade.comment

    with replacing(path, inputs) as scratch:
        # Packed in memory, an abandoned archive holds no file open, which Windows could not delete. Nor is it a context
        # manager here: its exit would try to complete it, and could hide a Ctrl-C behind an error of its own.
        packed = BytesIO()
        archive = ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL)
        for learner, name in zip(learners, numbered(map(_file_stem, learners)), strict=True):
            total, parts = listed.total_line(learner.id, language), listed.part_lines(learner.id, language)
            page = macros.page(learner, total.text(language), parts, map(entry, positions[learner.id]))
            archive.writestr(f"{name}.html", page.encode("utf-8", "replace"))
        archive.close()
        scratch.write_bytes(packed.getbuffer())


def _file_stem(learner: Person) -> str:
    """Return a name that is safe everywhere: no folders, none that Windows reserves, and in lower case."""
    name = learner.id if learner.name in learner.id else f"{learner.name} {learner.id}"
    kept = "".join(sign if _fits_a_name(sign) else " " for sign in unicodedata.normalize("NFC", name).lower())
    return "feedback-" + "-".join(kept.split())[:_STEM_LENGTH].strip("-.")


def _fits_a_name(sign: str) -> bool:
    """Allow letters, digits and marks, which are the vowels of many scripts."""
    return unicodedata.category(sign)[0] in "LNM" or sign in "_@."
