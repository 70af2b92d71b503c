"""Small sittings and projects for tests, and a rater who knows the demo's scores."""

import csv
from functools import cache

from rotstift.cli import demo
from rotstift.messages import Message
from rotstift.project import Project, results
from rotstift.records import Item, Kind, Person, Response
from rotstift.tables import Sitting, Summary, read_sitting

WITHOUT_MODELS = {"embeddings": False, "scorer": "rules"}
PLACE = Item("place", question="Wo wohnt Mara?", references=("in Köln",))
SENTENCE = Item("sentence", Kind.IMITATION, stimulus="Der Zug kommt heute später.")


def sitting(*rows, items=(PLACE, SENTENCE), anonymous=False):
    """Each row is (student, item, text) and then any score and points."""
    responses = [Response(*row[:3], "", "", *row[3:]) for row in rows]
    people = [Person(student) for student in dict.fromkeys(row[0] for row in rows)]
    used = [item for item in items if any(row[1] == item.id for row in rows)]
    summary = Summary(Message("a test"), len(people), len(used), len(rows), 0)
    return Sitting(responses, used, people, summary, anonymous)


def gap(name, question, *keys):
    return Item(name, Kind.GAP, question, keys, language="de", passage="Text")


def places(*texts):
    return sitting(*((f"p{number}", "place", text) for number, text in enumerate(texts)))


def answer(project, text, item="place"):
    return project.sheet(item).merged.find(text)


def grades(project):
    found = results(project)
    return {(r.student, r.item): grade for r, grade in zip(found.responses, found.grades, strict=True)}


def demo_project(path, **settings):
    project = Project.create(path, read_sitting(demo.RESPONSES, items=demo.ITEMS), **WITHOUT_MODELS | settings)
    project.prepare()
    return project


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@cache
def demo_scores():
    return {(row["item"], row["response"]): float(row["score"]) for row in read_csv(demo.RESPONSES)}


def true_grade(project, found):
    return demo_scores()[project.sheets[found.item].item.id, found.text]


def grade_until_done(project, rater=true_grade):
    for sheet in project.included:
        while not sheet.status.done:
            found = sheet.next()
            project.decide(found, rater(project, found))
