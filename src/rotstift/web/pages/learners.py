"""The learners by name, and the record of each for an appeal."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.language.spelling import without_accents
from rotstift.language.text import WITHOUT_UMLAUTS, normalise
from rotstift.messages import Message
from rotstift.project import appeals, privacy
from rotstift.project.levels import place_learners
from rotstift.records import Person
from rotstift.tables import EXPORTS
from rotstift.tables.items import natural_order
from rotstift.web.routing import QUICK_TO_WAKE, Access, Routes, Visit, go

_STROKES = str.maketrans("łøđı", "lodi")

routes = Routes()


@routes.get("/learners", Access.OWNER)
def learners(visit: Visit) -> Response:
    project, wanted = visit.graded, _spellings(visit.text("name").replace(",", " "))[0].split()
    people = project.people
    found = [number for number, person in people.items() if not wanted or _matches(person, wanted)]
    found.sort(key=lambda number: natural_order(_spellings(people[number].name or people[number].id)[0]))
    page = visit.page(found)
    return visit.render("learners.html", page=page, standings=place_learners(project).standings(page.rows))


def _spellings(name: str) -> tuple[str, str]:
    """Without accents, and with ä, ö and ü as two letters: as people type a name on another keyboard."""
    plain = normalise(name).casefold().translate(_STROKES)
    return without_accents(plain), without_accents(plain.translate(WITHOUT_UMLAUTS))


def _matches(person: Person, words: list[str]) -> bool:
    known = " ".join(_spellings(" ".join([person.id, person.name, *person.details.values()])))
    return all(word in known for word in words)


def _person(visit: Visit) -> tuple[int, Person]:
    number = visit.whole("person")
    if number not in visit.project.people:
        raise InputError("This project has no such learner.")
    return number, visit.project.people[number]


@routes.get("/learner", Access.OWNER)
def learner(visit: Visit) -> Response:
    number, person = _person(visit)
    project = visit.graded
    entries = appeals.record(project, number, wake=False)
    asleep = {entry.sheet for entry in entries if entry.basis is None}
    quick = sum(len(sheet.answers) for sheet in asleep) <= QUICK_TO_WAKE
    for sheet in asleep:
        if quick or sheet.number == visit.whole("explain", 0):
            visit.wake(sheet)
    if any(sheet.awake for sheet in asleep):
        entries = appeals.record(project, number, wake=False)
    return visit.render(
        "learner.html",
        number=number,
        person=person,
        standing=place_learners(project).standings([number]).get(number),
        entries=visit.page(entries),
        layouts=EXPORTS,
        sent=appeals.sent_total(project, number),
    )


@routes.post("/learner/grade", Access.OWNER)
def regrade(visit: Visit) -> Response:
    visit.project.split(visit.whole("response"), visit.number("grade"), comment=visit.text("comment"))
    visit.tell(Message("The grade was changed for this learner only."))
    return go("/learner", person=visit.whole("person"), page=visit.text("page"))


@routes.post("/learner/erase", Access.OWNER)
def erase(visit: Visit) -> Response:
    number, _ = _person(visit)
    if not visit.text("sure"):
        raise InputError("Tick the box to confirm. An erasure cannot be undone.")
    privacy.erase(visit.project, number)
    visit.desk.set_upload(None)
    visit.desk.notices.clear()
    visit.tell(Message("The learner was erased. Files that you exported earlier still name them."))
    return go("/learners")
