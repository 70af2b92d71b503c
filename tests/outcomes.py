"""Small graded sittings whose totals and levels can be worked out by eye."""

from dataclasses import replace

from sittings import PLACE, answer, sitting

from rotstift.records import Item, Person

TIME = Item("time", question="Wann kommt der Zug?", references=("um acht",), weight=2)
PASS_FROM_TWO = {"language": "de", "levels": ("fail", "pass"), "cuts": (2,)}
GRADES = {"place": {"in Köln": 1, "Bonn": 0, "am Rhein": 0.5}, "time": {"um acht": 1, "nie": 0}}
# The totals are 3, 2, 1 and 0.5.
CLASS = {"a": ("in Köln", "um acht"), "b": ("Bonn", "um acht"), "c": ("in Köln", "nie"), "d": ("am Rhein", "nie")}


def class_of(answers=CLASS):
    """Everybody is called Anna Li, and has an address. None stands for a missing row."""
    rows = [
        (student, item, text)
        for student, texts in answers.items()
        for item, text in zip(GRADES, texts, strict=True)
        if text is not None
    ]
    people = [Person(student, "Anna Li", {"email": f"{student}@x.de"}) for student in answers]
    return replace(sitting(*rows, items=(PLACE, TIME)), people=people)


def grade_all(project):
    for item, grades in GRADES.items():
        for text, grade in grades.items():
            if found := answer(project, text, item):
                project.decide(found, grade)
    return project


def response_of(project, student, item="place"):
    return next(row.id for row in project.sheet(item).rows if project.people[row.person].id == student)
