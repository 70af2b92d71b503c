"""Lists of answers: by grade, by search, and those that contradict each other."""

from collections import Counter

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits
from rotstift.project.grading.search import find_answers
from rotstift.records import parse_number
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

CONTRADICTIONS_PER_PAGE = 20

routes = Routes()


@routes.get("/answers", Access.RATER)
def by_grade(visit: Visit) -> Response:
    """List an item's answers with one grade, the least certain first."""
    sheet = visit.sheet()
    values, confidences = sheet.grades.values, sheet.grades.confidences
    concealed = {answer for answer in audits.pending(visit.project) if answer.item == sheet.number}
    shown = [answer for answer in sheet.answers if answer not in concealed]
    counts = Counter(values[answer.index] for answer in shown)
    grades = [grade for grade in (*reversed(sheet.scale.grades), None) if counts[grade]]
    chosen = parse_number(visit.text("grade")) if visit.text("grade") else next(iter(grades), None)
    answers = [answer for answer in shown if values[answer.index] == chosen]
    answers.sort(key=lambda answer: (confidences[answer.index], sheet.verdict(answer).single))
    return visit.render(
        "answers.html",
        sheet=sheet,
        counts={grade: counts[grade] for grade in grades},
        chosen=chosen,
        concealed=len(concealed),
        page=visit.page(answers),
    )


@routes.get("/search", Access.RATER)
def search(visit: Visit) -> Response:
    query = visit.text("q").strip()
    found = find_answers(visit.project.open_to(visit.rater), query)
    page = visit.page(found)
    concealed = [answer for answer in page.rows if audits.awaits(visit.project, answer)]
    return visit.render("search.html", query=query, page=page, concealed=concealed)


@routes.get("/contradictions", Access.RATER)
def contradictions(visit: Visit) -> Response:
    sheets = (sheet for sheet in visit.project.open_to(visit.rater) if sheet.ready)
    found = (pair for sheet in sheets for pair in sheet.contradictions)
    pairs = [pair for pair in found if not any(audits.awaits(visit.project, answer) for answer in pair)]
    return visit.render("contradictions.html", page=visit.page(pairs, CONTRADICTIONS_PER_PAGE))


@routes.post("/contradictions", Access.RATER)
def dismiss(visit: Visit) -> Response:
    """Note that the different grades of two answers are meant."""
    first, second = (visit.project.answer(visit.whole(name)) for name in ("first", "second"))
    if visit.sheet(first.item).number != second.item:
        raise InputError("A group holds answers to one item only.")
    visit.project.intend(first, second)
    visit.tell(Message("Both grades stay, and the pair no longer counts as a contradiction."))
    return go("/contradictions", page=visit.text("page"))
