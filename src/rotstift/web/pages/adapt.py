"""Comparing the imitation rubric with the project's raters, and adapting it to them."""

from starlette.responses import Response

from rotstift.imitation.rubric.adaptation import LEAST_RATED
from rotstift.messages import Message
from rotstift.project import validity
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

routes = Routes()


@routes.get("/adapt", Access.OWNER)
def offer(visit: Visit) -> Response:
    rated = len(validity.rated_imitations(visit.project))
    return visit.render("adapt.html", rated=rated, least=LEAST_RATED, adaptation=None)


@routes.post("/adapt", Access.OWNER)
def compare(visit: Visit) -> Response:
    project = visit.project
    with visit.unlocked():
        adaptation = validity.adapt(project)
    return visit.render("adapt.html", rated=adaptation.responses, least=LEAST_RATED, adaptation=adaptation)


@routes.post("/adapt/adopt", Access.OWNER)
def adopt(visit: Visit) -> Response:
    name = visit.project.settings.rubric.removesuffix(" (adapted)")
    visit.project.configure(rubric=f"{name} (adapted)", rubric_text=visit.text("rubric").replace("\r\n", "\n"))
    visit.tell(Message("The imitations are scored again with the adapted rubric. People's decisions stand."))
    return go("/")
