"""The learners by name, and the record of each for an appeal."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.language.folding import folded, matches, search_words, searchable
from rotstift.messages import Message
from rotstift.project import analysis, appeals, audits, privacy
from rotstift.project.levels import place_learners
from rotstift.project.provisional import open_checks
from rotstift.project.sending import exports, missing
from rotstift.project.storage import own_columns
from rotstift.records import Person
from rotstift.tables import EXPORTS
from rotstift.tables.reading.items import natural_order
from rotstift.web.grading import saving
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import QUICK_TO_WAKE, Visit, go

routes = Routes()


@routes.get("/learners", Access.OWNER)
def learners(visit: Visit) -> Response:
    project, wanted = visit.graded, search_words(visit.text("name"))
    people, lacking, checks = project.people, missing.lacking(project), open_checks(project)
    groups = {"provisional": checks.provisional, "missing": lacking.keys()}
    if visit.text("only") == "near" and (precision := analysis.precision(project)):
        groups["near"] = precision.near_a_cut
    found = [
        number
        for number in groups.get(visit.text("only"), people)
        if not wanted or matches(wanted, searchable(_described(people[number])))
    ]
    found.sort(key=lambda number: (natural_order(folded(people[number].name or people[number].id)), number))
    page = visit.page(found)
    return visit.render(
        "learners.html",
        page=page,
        standings=place_learners(project).standings(page.rows),
        open_checks=checks,
        lacking=lacking,
        under_audit=appeals.under_audit(project),
        held_back=exports.held_back(project),
    )


def _described(learner: Person) -> str:
    """Return the text in which a learner is searched for."""
    return " ".join([learner.id, learner.name, *learner.details.values()])


def _chosen(visit: Visit) -> tuple[int, Person]:
    """Return the number and details of the learner whom the request names."""
    number = visit.whole("person")
    if number not in visit.project.people:
        raise InputError("This project has no such learner.")
    return number, visit.project.people[number]


@routes.get("/learner", Access.OWNER)
def learner(visit: Visit) -> Response:
    """Show a learner's record. Sleeping graders wake to explain their grades, if that is quick or asked for."""
    number, details = _chosen(visit)
    project = visit.graded
    entries = appeals.record(project, number, wake=False, language=visit.language)
    asleep = {entry.sheet for entry in entries if entry.basis is None}
    quick = sum(len(sheet.answers) for sheet in asleep) <= QUICK_TO_WAKE
    for sheet in asleep:
        if quick or sheet.number == visit.whole("explain", 0):
            visit.wake(sheet)
    if any(sheet.awake for sheet in asleep):
        entries = appeals.record(project, number, wake=False, language=visit.language)
    audited, levels = set(audits.pending(project)), place_learners(project)
    return visit.render(
        "learner.html",
        number=number,
        person=details,
        other_occasions=[at for at, who in project.people.items() if who.student == details.student and at != number],
        own_cells=own_columns.of_responses(project.store, number),
        standing=levels.standings([number]).get(number),
        subtotals=levels.subtotals(number) if number in levels.people else [],
        precision=analysis.precision(project),
        entries=visit.page(entries),
        layouts=EXPORTS,
        deliveries=appeals.deliveries(project, number),
        provisional=number in open_checks(project).provisional,
        lacks=missing.lacking(project).get(number, []),
        audited=audited,
        blind=number in appeals.under_audit(project),
    )


@routes.post("/learner/grade", Access.OWNER)
def regrade(visit: Visit) -> Response:
    """Give one learner's response a grade of its own."""
    response, grade, comment = visit.whole("response"), visit.number("grade"), visit.text("comment")
    return _back(visit, saving.record(visit, lambda: visit.project.split(response, grade, comment=comment)))


@routes.post("/learner/rejoin", Access.OWNER)
def rejoin(visit: Visit) -> Response:
    """Remove the own grade of a learner's response."""
    return _back(visit, saving.record(visit, lambda: visit.project.rejoin(visit.whole("response"))))


def _back(visit: Visit, saved: str) -> Response:
    return go("/learner", person=visit.whole("person"), page=visit.text("page"), saved=saved)


@routes.post("/learner/erase", Access.OWNER)
def erase(visit: Visit) -> Response:
    number, _ = _chosen(visit)
    if not visit.text("sure"):
        raise InputError("Tick the box to confirm. An erasure cannot be undone.")
    privacy.erase(visit.project, number)
    visit.desk.waiting.clear()
    visit.desk.notices.clear()
    visit.tell(Message("The learner was erased from this project. Files that you exported earlier still name them."))
    if original := visit.project.settings.copied_from:
        visit.tell(
            Message(
                "The original, {file}, still holds the learner: this project is a copy of it. Delete that file too.",
                file=original,
            )
        )
    return go("/learners")
