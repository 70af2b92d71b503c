"""Moodle's Grades report, added to a project that has the quiz's responses already."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.imports.contents import SAME_ANSWERS, ProjectContents
from rotstift.records import Item, Kind, Response
from rotstift.tables import Sitting, quoted
from rotstift.tables.platforms.recognise import GRADES
from rotstift.tables.reading.choices import looks_closed
from rotstift.tables.reading.cloze import marked_gaps
from rotstift.tables.reading.marks import scale_up_to

_Question = Sequence[Item]  # an item, or the gaps of one text


def is_grades_report(sitting: Sitting) -> bool:
    return {table.platform for table in sitting.plan.tables} == {GRADES}


def with_stored_answers(contents: ProjectContents, report: Sitting) -> Sitting:
    """Return the project's responses with the report's marks, or the report itself if it is for another quiz."""
    maxima, questions = {item.place: item.maximum for item in report.items}, _questions(contents)
    places = {place for question in questions for place in question[0].place.split()}
    if not places or not places <= maxima.keys() or any(item.id in contents.items for item in report.items):
        return report
    place_of = {item.id: item.place for item in report.items}
    marks = {(own.student, place_of[own.item]): own for own in report.responses if own.student in contents.learners}
    learners = [learner.id for learner in report.people if learner.id in contents.learners]
    written = [_written(contents, question, learners) for question in questions]
    # Points for a blank, or for a question that the learner never had, are those of another attempt or quiz.
    answered = {
        (learner, place)
        for question, texts in zip(questions, written, strict=True)
        for place in question[0].place.split()
        for learner in texts
        if any(texts[learner])
    }
    others = {key[0] for key, mark in marks.items() if mark.points and key not in answered and key[1] in places}
    if len(learners) - len(others) < SAME_ANSWERS * len(learners) or not learners:
        return report
    if any(" " in question[0].place for question in questions):
        raise InputError("This quiz draws random questions for several places. Add both of its reports together.")
    items, responses = list[Item](), list[Response]()
    for question, texts in zip(questions, written, strict=True):
        place = question[0].place
        given = {who: marks[who, place] for who in texts if who not in others and (who, place) in marks}
        own_items, own_responses = _marked(question, texts, given, maxima[place])
        items += own_items
        responses += own_responses
    kept = set(learners) - others
    notes = list(report.summary.notes)
    if passed_over := [learner.id for learner in report.people if learner.id not in kept]:
        names = quoted(passed_over)
        notes.append(Message("The project lacks these people's attempts. Add both reports: {names}.", names=names))
    return replace(
        report,
        items=items,
        responses=responses,
        people=[learner for learner in report.people if learner.id in kept],
        summary=replace(report.summary, notes=tuple(notes)),
    )


def _questions(contents: ProjectContents) -> list[_Question]:
    """Return the project's items that came from Moodle, with the gaps of a text together."""
    questions = defaultdict(list)
    for item in contents.items.values():
        # Earlier formats have a question's number only as its id.
        if place := item.place or (item.id if item.id.isdigit() else ""):
            questions[item.passage if item.kind is Kind.GAP else item.id, place].append(replace(item, place=place))
    return list(questions.values())


def _written(contents: ProjectContents, question: _Question, learners: Sequence[str]) -> dict[str, tuple[str, ...]]:
    stored = {learner: [contents.responses.get((learner, item.id, 0)) for item in question] for learner in learners}
    return {learner: tuple(one.text for one in own if one) for learner, own in stored.items() if all(own)}


def _marked(
    question: _Question, texts: Mapping[str, tuple[str, ...]], given: Mapping[str, Response], maximum: float | None
) -> tuple[Sequence[Item], list[Response]]:
    """Return a question's items and responses as the two reports give them together."""
    attempts = [texts[learner] for learner in given]
    marks = [mark.points if any(texts[learner]) else None for learner, mark in given.items()]
    items, is_essay = question, False
    points: Sequence[Sequence[float | None]] = [[mark] * len(question) for mark in marks]
    if maximum and question[0].kind is Kind.GAP:
        items, points = marked_gaps(question, attempts, marks, maximum)
    elif maximum:
        item = replace(question[0], maximum=maximum)
        if item.kind is Kind.SHORT_ANSWER:
            is_essay = not item.references and bool(item.question or any(mark.text for mark in given.values()))
            if not (is_essay or item.references) and looks_closed([text for (text,) in attempts], marks):
                item = replace(item, kind=Kind.CLOSED)
            else:
                item = replace(item, scale=item.scale or scale_up_to(maximum, set(filter(None, marks))))
        items = [item]
    return items, [
        Response(learner, item.id, text, item.question, score=earned if is_essay else None, points=earned)
        for learner, own in zip(given, points, strict=True)
        for item, text, earned in zip(items, texts[learner], own, strict=True)
    ]
