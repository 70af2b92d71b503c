"""From a request to a plain function that takes a `Visit`."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Generic, TypeVar

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from rotstift.errors import InputError, ProjectError, RotstiftError
from rotstift.files import scratch_folder
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.grading import memory
from rotstift.project.grading.sheet import NotPrepared, Sheet
from rotstift.records import parse_number
from rotstift.web import saving
from rotstift.web.desk import Desk
from rotstift.web.guard import Visitor
from rotstift.web.rendering import language_of, link, refusal, render
from rotstift.web.uploads import safe_name

PAGE_ROWS = 50
# Graders for this many distinct answers wake within about a second.
QUICK_TO_WAKE = 8000
Row = TypeVar("Row")
# Users' text is escaped, so this finds only the templates' own forms.
_POSTED_FORM = re.compile(r'<form\b[^>]*\bmethod="post"[^>]*>')


class Access(Enum):
    RATER = auto()
    OWNER = auto()
    LOCAL = auto()  # whoever started the program; needs no open project


class Forbidden(RotstiftError):
    """The visitor's role does not reach this far."""


@dataclass(frozen=True, slots=True)
class Page(Generic[Row]):
    rows: Sequence[Row]
    number: int
    last: int
    total: int


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    form: FormData
    desk: Desk
    visitor: Visitor
    opened: Project | None

    @property
    def project(self) -> Project:
        if self.opened is None:
            raise ProjectError("No project is open. Go back to the start page.")
        return self.opened

    @property
    def graded(self) -> Project:
        """The project, for a page that needs every item's grades."""
        if waiting := self.project.unprepared:
            raise waiting[0].not_prepared()
        return self.project

    @property
    def rater(self) -> str:
        return self.visitor.rater

    @property
    def from_another_project(self) -> bool:
        """Whether a page of another project, or of another rater, sent this."""
        headers = self.request.headers
        stamp = headers.get("x-rotstift-project") or self.form.get("stamp")
        if stamp is None:
            # A program that is no browser has no page that could be stale.
            return "origin" in headers and "text/html" in headers.get("accept", "")
        return stamp != self.desk.stamp(self.rater)

    @property
    def language(self) -> str:
        return language_of(self.request)

    def text(self, name: str, default: str = "") -> str:
        """A field of the form, or else of the address."""
        value = self.form.get(name, self.request.query_params.get(name, default))
        return value if isinstance(value, str) else default

    def texts(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def files(self, name: str) -> list[UploadFile]:
        return [value for value in self.form.getlist(name) if isinstance(value, UploadFile) and value.filename]

    def whole(self, name: str, default: int | None = None) -> int:
        return default if default is not None and not self.text(name) else whole_number(self.text(name))

    def number(self, name: str) -> float:
        return decimal_number(self.text(name))

    def sheet(self, number: int | None = None) -> Sheet:
        """An item that this visitor may work on."""
        number = self.whole("item") if number is None else number
        if sheet := next((s for s in self.project.open_to(self.rater) if s.number == number), None):
            return sheet
        raise Forbidden("This item is left out, or belongs to another rater. Go back to the overview.")

    def wake(self, sheet: Sheet) -> None:
        """Have the item's method ready. A large one is set up in the background, while the page says so."""
        memory.hold(sheet)
        if sheet.prepared and not sheet.awake and len(sheet.answers) <= QUICK_TO_WAKE:
            self.project.prepare_sheet(sheet, wake=True)
        if not sheet.awake:
            self.desk.preparation.wanted = sheet.number
            raise sheet.not_prepared()

    def page(self, rows: Sequence[Row], size: int = PAGE_ROWS) -> Page[Row]:
        last = max(1, -(-len(rows) // size))
        number = min(max(1, self.whole("page", 1)), last)
        return Page(rows[(number - 1) * size : number * size], number, last, len(rows))

    def tell(self, *messages: Message) -> None:
        """Show these on the visitor's next page."""
        self.desk.notices_about(self.opened)[self.rater] += messages

    def render(self, template: str, **context: Any) -> Response:
        # The script of another project's page loads this one afresh, and only that load is seen.
        notices = [] if self.from_another_project else self.desk.notices_about(self.opened).pop(self.rater, [])
        names = self.opened.raters.names(self.language) if self.opened else {}
        context |= {"visit": self, "desk": self.desk, "project": self.opened, "names": names, "notices": notices}
        if "saved" not in context:
            context["saved"] = (
                saving.last_saved(self.opened, self.rater) if self.opened and self.text("saved") else None
            )
        html = bytes(render(self.request, template, **context).body).decode()
        # Every form gets the stamp here, so that no template can forget it.
        stamp = f'<input type="hidden" name="stamp" value="{self.desk.stamp(self.rater)}">'
        self.desk.check_open(self.opened)  # or that would be the next project's
        return HTMLResponse(_POSTED_FORM.sub(rf"\g<0>{stamp}", html))

    def here(self, /, **changes: object) -> str:
        """This page's address, without the news of what was just saved."""
        return link(self.request.url.path, **{**self.request.query_params, "saved": None, "unsaved": None, **changes})


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 16):
        raise InputError("“{text}” is not a whole number.", text=text[:40])
    return int(text)


def decimal_number(text: str) -> float:
    number = parse_number(text[:40])
    if number is None:
        raise InputError("“{text}” is not a number.", text=text[:40])
    return number


def go(path: str, /, **parameters: object) -> Response:
    """Redirect to an address, with these parameters added to any that it has."""
    query = link("", **parameters)
    return RedirectResponse(path + (query.replace("?", "&", 1) if "?" in path else query), 303)


def download(name: str, write: Callable[[Path], object]) -> Response:
    """Send the file that `write` makes, and delete it afterwards."""
    with ExitStack() as stack:
        path = stack.enter_context(scratch_folder()) / safe_name(name)
        write(path)
        tidy = BackgroundTask(stack.pop_all().close)
    return FileResponse(path, filename=path.name, media_type="application/octet-stream", background=tidy)


Handler = Callable[[Visit], Response]


class PageRoute(Route):
    access: Access


class Routes(list[PageRoute]):
    """A handler runs under the project's lock, unless it is `slow` and takes the lock only where it must."""

    def get(self, path: str, access: Access, *, slow: bool = False) -> Callable[[Handler], Handler]:
        return lambda handler: self._add("GET", path, access, handler, slow)

    def post(self, path: str, access: Access, *, slow: bool = False) -> Callable[[Handler], Handler]:
        return lambda handler: self._add("POST", path, access, handler, slow)

    def _add(self, method: str, path: str, access: Access, handler: Handler, slow: bool) -> Handler:
        async def endpoint(request: Request) -> Response:
            visitor: Visitor = request.scope["visitor"]
            if not {Access.RATER: True, Access.OWNER: visitor.is_owner, Access.LOCAL: visitor.local}[access]:
                return refusal(request, 403, Message("Only the project's owner can do this."))
            async with request.form(max_files=5000 if visitor.local else 0, max_fields=10_000) as form:
                return await run_in_threadpool(_handle, handler, request, form, access, slow)

        route = PageRoute(path, endpoint, methods=[method], name=handler.__name__)
        route.access = access
        self.append(route)
        return handler


def _handle(handler: Handler, request: Request, form: FormData, access: Access, slow: bool) -> Response:
    desk: Desk = request.app.state.desk
    with ExitStack() as locks:
        if not slow:
            locks.enter_context(desk.lock)
        visitor: Visitor = request.scope["visitor"]
        visit = Visit(request, form, desk, visitor, visitor.project)
        if visitor.project is not desk.project or (request.method == "POST" and visit.from_another_project):
            return refusal(request, 409, Message("Another project or link has been opened since. Reload this page."))
        if visit.opened is None and access is not Access.LOCAL and request.method != "POST":
            return go("/start")
        if visit.opened and not slow:
            locks.enter_context(visit.opened.lock)
        try:
            with desk.working_on(visit.opened):
                return handler(visit)
        except RotstiftError as error:
            if isinstance(error, NotPrepared) and request.method != "POST":
                desk.preparation.resume(visit.project)
                return visit.render("preparing.html")
            status = 403 if isinstance(error, Forbidden) else 400 if isinstance(error, InputError) else 409
            return refusal(request, status, error.message)
        finally:
            if project := desk.project:
                desk.preparation.resume(project)
