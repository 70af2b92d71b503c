"""The items' definitions and the project's settings."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.imitation import RUBRIC_NAMES, load_rubric
from rotstift.messages import Message
from rotstift.project import transfer
from rotstift.project.raters import OWNER
from rotstift.project.sheet import Sheet
from rotstift.records import Item, Kind, Scale
from rotstift.tables import SUFFIXES
from rotstift.web.pages.start import shipped_rubric
from rotstift.web.routing import Access, Routes, Visit, download, go
from rotstift.web.uploads import Upload

routes = Routes()


@routes.get("/items", Access.OWNER)
def items(visit: Visit) -> Response:
    return visit.render("items.html", page=visit.page(list(visit.project.sheets.values())), kinds=list(Kind))


@routes.post("/items", Access.OWNER)
def save_items(visit: Visit) -> Response:
    project = visit.project
    project.define([_edited(visit, sheet) for sheet in project.sheets.values() if visit.text(f"kind-{sheet.number}")])
    _tell_saved(visit)
    page = visit.page(list(project.sheets))
    return go("/items", page=page.number + 1) if page.number < page.last else go("/")


def _edited(visit: Visit, sheet: Sheet) -> Item:
    def field(name: str) -> str:
        return visit.text(f"{name}-{sheet.number}").replace("\r\n", "\n").strip()

    def lines(name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, field(name).splitlines())))

    imitation = field("kind") == Kind.IMITATION
    try:
        return replace(
            sheet.item,
            kind=Kind.IMITATION if imitation else Kind.SHORT_ANSWER,
            question=sheet.item.question if imitation else field("prompt"),
            stimulus=field("prompt") if imitation else sheet.item.stimulus,
            references=lines("references"),
            keywords=lines("keywords"),
            scale=Scale.parse(field("scale")) if field("scale") else None,
            weight=visit.number(f"weight-{sheet.number}"),
            language=field("language").lower(),
            included=bool(field("included")),
        )
    except InputError as error:
        raise InputError("Item {item}: {problem}", item=sheet.item.id, problem=error.message) from error


def _tell_saved(visit: Visit) -> None:
    visit.tell(Message("Saved."))
    if outdated := visit.project.outdated:
        visit.tell(
            Message(
                "All decisions are kept. Those made under another scale or rubric need another look: {n}.", n=outdated
            )
        )


@routes.get("/settings", Access.OWNER)
def settings(visit: Visit) -> Response:
    return visit.render("settings.html", rubrics=RUBRIC_NAMES, suffixes=SUFFIXES)


@routes.post("/settings", Access.OWNER)
def save_settings(visit: Visit) -> Response:
    project = visit.project
    changes = {
        "title": visit.text("title").strip()[:100] or project.settings.title,
        "language": visit.text("language").strip().lower() or project.settings.language,
        "target": round(visit.number("target") / 100, 6),
        "method": visit.text("method"),
        "embeddings": bool(visit.text("embeddings")),
        "fold_sharp_s": bool(visit.text("fold_sharp_s")),
        "threshold": visit.number("threshold") if visit.text("threshold") else None,
        "budget": round(visit.number("budget") / 100, 6) if visit.text("budget") else None,
        "scorer": visit.text("scorer"),
    }
    with project.store.transaction():
        project.raters.rename(OWNER, visit.text("owner"))
        project.configure(**changes, **_rubric(visit))
    _tell_saved(visit)
    return go("/settings")


def _rubric(visit: Visit) -> dict[str, Any]:
    if files := visit.files("rubric_file"):
        with Upload(files[:1]) as upload:
            return {"rubric": upload.paths[0].name, "rubric_text": load_rubric(upload.paths[0]).text}
    return {"rubric": shipped_rubric(visit.text("rubric")), "rubric_text": ""} if visit.text("rubric") else {}


@routes.post("/rubric", Access.OWNER)
def rubric_file(visit: Visit) -> Response:
    rubric = visit.project.settings.load_rubric()
    return download("rubric.toml", lambda path: path.write_text(rubric.text, encoding="utf-8"))


@routes.post("/seed", Access.OWNER)
def seed(visit: Visit) -> Response:
    with Upload(visit.files("file")) as upload:
        visit.tell(transfer.seed(visit.project, upload.paths[0]).summary())
    return go("/")
