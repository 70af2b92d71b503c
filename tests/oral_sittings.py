"""Sittings of recordings, in which tones stand for sentences."""

from dataclasses import replace

from voices import recording

from rotstift.messages import Message
from rotstift.project import Project, results
from rotstift.records import Audio, Item, Kind, Person, Response
from rotstift.tables import Sitting
from rotstift.tables.summary import Summary

STIMULI = {"1": "The old man is reading a long book.", "2": "My sister walks to school every day."}
FLAWED = "The old man."


def oral_sitting(rows):
    """Each row has a learner, an item and an `Audio`."""
    responses = [Response(learner, item, "", stimulus=STIMULI[item], audio=sound) for learner, item, sound in rows]
    items = [Item(item, Kind.IMITATION, stimulus=STIMULI[item], language="en") for item in sorted({r[1] for r in rows})]
    people = [Person(learner) for learner in dict.fromkeys(row[0] for row in rows)]
    return Sitting(responses, items, people, Summary(Message("a test"), len(people), len(items), len(rows), 0))


def said(*parts, name="said.wav", **options):
    return Audio(name, data=recording(*parts, **options))


def whole_test(learner, *parts):
    """Return the rows of a learner's one long recording."""
    sound = replace(said(*parts, name=f"{learner}.wav"), uncut=True)
    return [(learner, item, sound) for item in STIMULI]


def oral_project(path, rows):
    project = Project.create(path, oral_sitting(rows), scorer="rules")
    project.prepare()
    return project


def answer_of(project, learner, item="1"):
    sheet = project.sheet(item)
    return next(sheet.by_text[row.text] for row in sheet.rows if project.people[row.person].id == learner)


def outcomes(project, item="1"):
    """Return each learner's transcript, who made it, the grade and its source."""
    found = results(project)
    return {
        response.student: (response.text, response.transcriber, grade.value, grade.source)
        for response, grade in zip(found.responses, found.grades, strict=True)
        if response.item == item
    }
