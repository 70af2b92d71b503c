"""The items' definitions and the project's settings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from starlette.responses import Response

from rotstift.imitation import load_rubric
from rotstift.messages import Message
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds import KINDS
from rotstift.project.raters import UNNAMED_OWNER
from rotstift.project.sending.cuts import by_part
from rotstift.tables import SUFFIXES
from rotstift.web.forms import clashes, item_fields, settings_fields
from rotstift.web.forms.effects import telling_effects
from rotstift.web.forms.fields import Field
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import PAGE_ROWS, Visit, go
from rotstift.web.state.uploads import Upload

routes = Routes()


def _item_fields(visit: Visit, sheets: Iterable[Sheet]) -> dict[int, dict[str, Field]]:
    return {sheet.number: item_fields.fields(sheet.item, visit.language) for sheet in sheets}


def _in_one_form(visit: Visit, by_item: Mapping[int, Mapping[str, Field]]) -> dict[str, Field]:
    """Return the fields of several items, each with its item in its name and label."""
    sheets = visit.project.sheets
    return {
        f"{name}-{number}": replace(
            field, label=Message("Item {item}, {field}", item=sheets[number].item.id, field=field.label)
        )
        for number, fields in by_item.items()
        for name, field in fields.items()
    }


def _asks_best_grade(sheet: Sheet) -> bool:
    return sheet.item.included and sheet.scale.direction_unclear


@routes.get("/items", Access.OWNER)
def items(visit: Visit) -> Response:
    sheets = list(visit.project.sheets.values())
    page = visit.page(sheets)
    fields = _item_fields(visit, page.rows)
    return visit.render(
        "items.html",
        page=page,
        page_of={sheet.number: at // PAGE_ROWS + 1 for at, sheet in enumerate(sheets)},
        fields=fields,
        kinds=KINDS,
        part_names=by_part(sheets),
        shown=clashes.shown(_in_one_form(visit, fields)),
        without_best_grade=list(filter(_asks_best_grade, sheets)),
        without_language=[sheet for sheet in visit.project.included if not sheet.language],
    )


@routes.post("/items", Access.OWNER)
@clashes.asks_about_clashes
def save_items(visit: Visit) -> Response:
    """Save the changed items, and go to the page that was asked for or to the next."""
    project = visit.project
    sent = {name.rpartition("-")[2] for name in visit.form}
    fields = _item_fields(visit, (sheet for sheet in project.sheets.values() if str(sheet.number) in sent))
    by_item: dict[int, dict[str, str]] = {}
    for name, text in clashes.changes(visit.form, _in_one_form(visit, fields)).items():
        field, _, number = name.rpartition("-")
        by_item.setdefault(int(number), {})[field] = text
    page, turn = visit.page(list(project.sheets)), visit.whole("turn", 0)
    if by_item or not turn:
        with telling_effects(visit):
            project.define(
                [item_fields.edited(project.sheets[number].item, changed) for number, changed in by_item.items()]
            )
    if turn:
        return go("/items", page=turn)
    if any("scale" in changed and _asks_best_grade(project.sheets[number]) for number, changed in by_item.items()):
        return go("/items", page=page.number)
    return go("/items", page=page.number + 1) if page.number < page.last else go("/")


@routes.get("/settings", Access.OWNER)
def settings(visit: Visit) -> Response:
    fields = settings_fields.fields(visit.project, visit.language)
    return visit.render(
        "settings.html",
        fields=fields,
        shown=clashes.shown(fields),
        found_languages={sheet.item.found_language for sheet in visit.project.included if not sheet.item.language},
        suffixes=SUFFIXES,
    )


@routes.post("/settings", Access.OWNER)
@clashes.asks_about_clashes
def save_settings(visit: Visit) -> Response:
    project, uploaded = visit.project, _uploaded_rubric(visit)
    fields = settings_fields.fields(project, visit.language)
    # A file takes the place of what the list of rubrics says.
    in_place = {"rubric": Message("the file {file}", file=uploaded["rubric"]).text(visit.language)} if uploaded else {}
    changed = clashes.changes({**visit.form, **in_place}, fields)
    values = settings_fields.edited(changed, fields)
    if changed.get("rubric"):
        values |= uploaded or {"rubric": settings_fields.shipped_rubric(changed["rubric"])}
    if "owner" in changed:
        values["owner"] = changed["owner"] or UNNAMED_OWNER.text()
    with telling_effects(visit):
        project.configure(**values)
    return go("/settings")


def _uploaded_rubric(visit: Visit) -> dict[str, str]:
    """Return the settings for the rubric file that came with the form, if any."""
    if files := visit.files("rubric_file"):
        with Upload(files[:1]) as upload:
            return {"rubric": upload.paths[0].name, "rubric_text": load_rubric(upload.paths[0]).text}
    return {}


@routes.post("/rubric", Access.OWNER)
def rubric_file(visit: Visit) -> Response:
    rubric = visit.project.settings.load_rubric()
    return visit.download("rubric.toml", lambda path: path.write_text(rubric.text, encoding="utf-8"))
