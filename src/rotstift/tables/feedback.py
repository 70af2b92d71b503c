"""A printable sheet for each learner. It holds nothing about anyone else, and no reference answers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile

import jinja2

from rotstift.files import replacing
from rotstift.messages import Message, decimal_sign
from rotstift.records import Grade, Item, Person, Results, Source, format_number
from rotstift.tables.draft import numbered

if TYPE_CHECKING:
    from rotstift.imitation import ImitationScore

_LABELS = {
    "title": Message("Feedback"),
    "stimulus": Message("Sentence"),
    "answer": Message("Your answer"),
    "deviations": Message("Differences"),
    "comment": Message("Comment"),
}
_SOURCES = {
    Source.RATER: Message("graded by a rater"),
    Source.GROUP: Message("confirmed by a rater with similar answers"),
    Source.INFERRED: Message("inferred from similar answers"),
    Source.AUTOMATIC: Message("scored automatically"),
    Source.BLANK: Message("no answer"),
    Source.UNGRADED: Message("not graded yet"),
}


def write_feedback(
    results: Results, path: Path, language: str, scores: "Mapping[int, ImitationScore]", inputs: Iterable[Path]
) -> None:
    source = files("rotstift.tables").joinpath("templates", "feedback.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    labels = {name: label.text(language) for name, label in _LABELS.items()}
    items, totals = {item.id: item for item in results.items}, results.totals()
    indices = defaultdict(list)
    for index, response in enumerate(results.responses):
        indices[response.student].append(index)
    people = [person for person in results.people if person.id in totals]
    with replacing(path, inputs) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED) as archive:
        for person, name in zip(people, numbered(map(_file_stem, people)), strict=True):
            asked = [items[results.responses[index].item] for index in indices[person.id]]
            entries = [
                _entry(item, results.responses[index].text, results.grades[index], scores.get(index), language)
                for item, index in zip(asked, indices[person.id], strict=True)
            ]
            most = sum(item.scale.highest * item.weight for item in asked if item.scale)
            points = _points(totals[person.id].points, most if all(item.scale for item in asked) else None, language)
            total = Message("Total: {points}", points=points)
            if level := (results.levels or {}).get(person.id):
                total = Message("Total: {points}. Level: {level}", points=points, level=level)
            if ungraded := totals[person.id].ungraded:
                total = Message("No total yet. Answers still to be graded: {count}", count=ungraded)
            html = page.render(
                language=language, labels=labels, person=person, total=total.text(language), entries=entries
            )
            archive.writestr(f"{name}.html", html)


def _entry(item: Item, text: str, grade: Grade, score: "ImitationScore | None", language: str) -> dict[str, object]:
    most = item.scale.highest * item.weight if item.scale else None
    # Where a rater overruled the scorer, its reasons no longer explain the grade.
    deviations = score.deviations if score and text and score.score == grade.value else ()
    return {
        "heading": item.question or Message("Item {item}", item=item.id).text(language),
        "stimulus": item.stimulus,
        "text": text,
        "points": "" if grade.value is None else _points(grade.value * item.weight, most, language),
        "source": _SOURCES[grade.source].text(language),
        "deviations": [deviation.explanation.text(language) for deviation in deviations],
        "comment": grade.comment,
    }


def _points(points: float, most: float | None, language: str) -> str:
    text = format_number(points) if most is None else f"{format_number(points)} / {format_number(most)}"
    return decimal_sign(text, language)


def _file_stem(person: Person) -> str:
    """Safe on every system: no folders, no names that Windows reserves, none that differ only in case."""
    name = person.id if person.name in person.id else f"{person.name} {person.id}"
    return "feedback-" + re.sub(r"[^\w@.]+", "-", unicodedata.normalize("NFC", name).lower())[:60].strip("-.")
