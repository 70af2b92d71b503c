"""The test's own statistics, on a page and as files."""

from pathlib import Path

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.project import analysis
from rotstift.report.page import render_sections
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit

routes = Routes()


@routes.get("/analysis", Access.OWNER)
def show(visit: Visit) -> Response:
    from rotstift.report.analysis.sections import document  # loads scipy's optimiser

    project, language = visit.graded, visit.language
    try:
        with visit.unlocked():
            report = document(analysis.analyse(project))
            sections = render_sections([*report.sections, *report.details], language)
    except InputError as error:
        return visit.render("analysis.html", problem=error.message)
    return visit.render("analysis.html", problem=None, sections=sections)


@routes.post("/analysis/report", Access.OWNER)
def report(visit: Visit) -> Response:
    from rotstift.report.analysis.sections import document

    project, language = visit.graded, visit.language

    def write(path: Path) -> None:
        path.write_text(document(analysis.analyse(project)).html(language), encoding="utf-8")

    return visit.download(f"{project.settings.title}-analysis.html", write)


@routes.post("/analysis/abilities", Access.OWNER)
def abilities(visit: Visit) -> Response:
    from rotstift.report.analysis.abilities import write_abilities

    project = visit.graded
    name = f"{project.settings.title}-abilities.xlsx"
    return visit.download(name, lambda path: write_abilities(analysis.analyse(project), path))
