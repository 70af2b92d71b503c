"""A gap or a closed question with all its answers on one screen."""

from functools import partial

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.project import queues, variants
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.by_key.gap import Gap
from rotstift.web.grading import saving
from rotstift.web.rendering.saved import last_saved
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go, whole_number

VARIANTS_PER_PAGE = 60
# The digits, then the letters that are no other shortcut.
_KEYS = "1234567890abcdehilmoqrstvwyz"

routes = Routes()


def _sheet(visit: Visit) -> Sheet:
    sheet = visit.sheet()
    if not sheet.kind.by_key:
        raise InputError("This item is no longer a gap or a closed question. Go back to the overview.")
    visit.wake(sheet)
    return sheet


@routes.get("/variants", Access.RATER)
def show(visit: Visit) -> Response:
    project, sheet = visit.project, _sheet(visit)
    found = variants.variants(project, sheet)
    # With several pages, the open ones come first, so that each save brings up the next of them.
    if len(found) > VARIANTS_PER_PAGE:
        found.sort(key=lambda variant: not variant.open)
    if found:
        visit.desk.show(visit.rater, found[0].answer)
    passage = sheet.item.passage
    return visit.render(
        "variants.html",
        sheet=sheet,
        gap=Gap.of(sheet.item),
        page=visit.page(found, VARIANTS_PER_PAGE),
        keys=_KEYS,
        keyed=[sheet.answers[index] for index, grade in sheet.grades.by_key.items() if grade == sheet.scale.highest],
        marked=len(sheet.rows) - int((sheet.merged.row_answers >= 0).sum()),
        neighbours=[other for other in project.open_to(visit.rater) if passage and other.item.passage == passage],
        saved=last_saved(project, visit.rater),
    )


@routes.post("/variants", Access.RATER)
def save(visit: Visit) -> Response:
    """Record the open answers on the screen, and those whose tick the rater has changed. Then go on."""
    project, sheet = visit.project, _sheet(visit)
    if visit.text("terms") != sheet.terms:
        raise InputError("The scale or rubric of this item has just been changed. Reload the page and decide again.")

    def answers(field: str) -> set[Answer]:
        return {project.answer(whole_number(text)) for text in visit.texts(field)}

    ticked = answers("right")
    changed = ticked ^ answers("was-right")
    # Passing over an answer does not take back what was decided since the page was drawn.
    undecided = {variant.answer for variant in variants.variants(project, sheet) if variant.open}
    right = {answer: answer in ticked for answer in sorted(changed | (answers("open") & undecided), key=lambda a: a.id)}
    write = partial(variants.decide, project, sheet, right, rater=visit.rater, unseen=answers("open") - undecided)
    saved = saving.record(visit, write) if right else ""
    nearby = _next_of_passage(visit, sheet) if sheet.status.resting else sheet
    if isinstance(work := nearby or queues.most_useful(project, visit.rater), Sheet):
        return go("/grade", item=work.number, saved=saved)
    return go("/", saved=saved)


def _next_of_passage(visit: Visit, sheet: Sheet) -> Sheet | None:
    """Return the next gap of the same text that has open answers."""
    theirs = [other for other in visit.project.open_to(visit.rater) if other.item.passage == sheet.item.passage]
    at = theirs.index(sheet)
    waiting = (other for other in (*theirs[at + 1 :], *theirs[:at]) if other.ready and not other.status.resting)
    return next(waiting, None) if sheet.item.passage else None
