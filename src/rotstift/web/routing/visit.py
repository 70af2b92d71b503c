"""What a handler works with: one request, its visitor and project, and the ways to reply."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, Generic, TypeVar

from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from rotstift.errors import InputError, ProjectError, RotstiftError
from rotstift.files import scratch_folder
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.grading import memory
from rotstift.project.grading.sheet import Sheet
from rotstift.records import parse_number
from rotstift.web.rendering.html import STAMP_HEADER, language_of, link, render
from rotstift.web.rendering.saved import last_saved
from rotstift.web.routing.guard import Visitor
from rotstift.web.state.desk import Desk
from rotstift.web.state.uploads import safe_name

PAGE_ROWS = 50
# Graders for this many distinct answers wake within about a second.
QUICK_TO_WAKE = 8000
# A short field's text is cut to this length before it is read or quoted in an error.
SHORT_FIELD_CHARACTERS = 40
# Far more than any id has, and few enough for SQLite's integers.
MAX_DIGITS = 15
ANOTHER_PROJECT = Message("Another project or link has been opened since. Reload this page.")

# Users' text is escaped, so this finds only the templates' own forms.
_POSTED_FORM = re.compile(r'<form\b[^>]*\bmethod="post"[^>]*>')

Row = TypeVar("Row")


class Forbidden(RotstiftError):
    """The visitor may not work on this item or answer."""


@dataclass(frozen=True, slots=True)
class Page(Generic[Row]):
    """One page of a long list. `total` counts the rows of all pages."""

    rows: Sequence[Row]
    number: int
    last: int
    total: int


class Visit:
    """One request of an admitted visitor.

    It gives out the desk and the project only while it holds the locks of both. A handler starts with them held,
    and can let go of them only through `unlocked` and `download`.
    """

    def __init__(self, request: Request, form: FormData, visitor: Visitor) -> None:
        self.request, self.form, self.visitor = request, form, visitor
        self.overtaken = False  # whether another request has opened or closed a project since the visitor was admitted
        self._desk: Desk = request.app.state.desk
        self._locks: ExitStack | None = None

    # The locks

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold both locks for the block. The route does this around every handler."""
        self._acquire()
        try:
            yield
        finally:
            self._release()

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """Let other requests run during slow work, which may call only functions that lock the project themselves.

        If the project is closed meanwhile, `desk` and `project` refuse afterwards, and so does work that failed.
        """
        self._release()
        try:
            try:
                yield
            finally:
                self._acquire()
        except Exception:
            self._check_turn()
            raise

    def _acquire(self) -> None:
        """Take the desk's lock, then the project's. No other order occurs, so there is no deadlock."""
        self._locks = ExitStack()
        self._locks.enter_context(self._desk.lock)
        self.overtaken = self.visitor.project is not self._desk.project
        if self._desk.project:
            self._locks.enter_context(self._desk.project.lock)

    def _release(self) -> None:
        locks, self._locks = self._locks, None
        if locks:
            locks.close()

    def _check_turn(self) -> None:
        if self._locks is None:
            raise RuntimeError("The desk and the project cannot be used inside `unlocked`.")
        if self.overtaken:
            raise ProjectError(ANOTHER_PROJECT.template)

    # The desk and the project

    @property
    def desk(self) -> Desk:
        self._check_turn()
        return self._desk

    @property
    def opened(self) -> Project | None:
        """The project, if one was open when the visitor was admitted."""
        self._check_turn()
        return self.visitor.project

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

    def sheet(self, number: int | None = None) -> Sheet:
        """Return the sheet with this number, or else that of the field `item`, if the visitor may work on it."""
        number = self.whole("item") if number is None else number
        for sheet in self.project.open_to(self.rater):
            if sheet.number == number:
                return sheet
        raise Forbidden("This item is left out, or belongs to another rater. Go back to the overview.")

    def wake(self, sheet: Sheet) -> None:
        """Make the item's method ready. A large one is set up in the background, while the page says so."""
        memory.hold(sheet)
        if sheet.prepared and not sheet.awake and len(sheet.answers) <= QUICK_TO_WAKE:
            self.project.prepare_sheet(sheet, wake=True)
        if not sheet.awake:
            self.desk.preparation.wanted = sheet.number
            raise sheet.not_prepared()

    # The request

    @property
    def rater(self) -> str:
        return self.visitor.rater

    @property
    def language(self) -> str:
        return language_of(self.request)

    @property
    def from_another_project(self) -> bool:
        """Whether a page of another project, or of another rater, sent this."""
        headers = self.request.headers
        stamp = headers.get(STAMP_HEADER) or self.form.get("stamp")
        if stamp is None:
            # A program that is no browser has no page that could be stale.
            return "origin" in headers and "text/html" in headers.get("accept", "")
        return stamp != self.desk.stamp(self.rater)

    def text(self, name: str, default: str = "") -> str:
        """Return a field of the form, or else a parameter of the address."""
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

    def page(self, rows: Sequence[Row], size: int = PAGE_ROWS) -> Page[Row]:
        """Return the page of these rows that the field `page` asks for."""
        last = max(1, math.ceil(len(rows) / size))
        number = min(max(1, self.whole("page", 1)), last)
        return Page(rows[(number - 1) * size : number * size], number, last, len(rows))

    def here(self, /, **changes: object) -> str:
        """Return this page's address, without the news of what was just saved."""
        return link(self.request.url.path, **{**self.request.query_params, "saved": None, "unsaved": None, **changes})

    # The reply

    def tell(self, *messages: Message) -> None:
        """Show these messages on the visitor's next page."""
        self._desk.tell(self.rater, messages, about=self.visitor.project)

    def render(self, template: str, **context: Any) -> Response:
        """Reply with a page, which also shows the visitor's waiting notices."""
        desk, project = self.desk, self.opened
        # The script of another project's page loads this one afresh, and only that load is seen.
        notices = [] if self.from_another_project else desk.notices.pop(self.rater, [])
        names = project.raters.names(self.language) if project else {}
        context |= {"visit": self, "desk": desk, "project": project, "names": names, "notices": notices}
        if "saved" not in context:
            context["saved"] = last_saved(project, self.rater) if project and self.text("saved") else None
        # Every form gets the stamp here, so that no template can forget it.
        stamp = f'<input type="hidden" name="stamp" value="{desk.stamp(self.rater)}">'
        return HTMLResponse(_POSTED_FORM.sub(rf"\g<0>{stamp}", render(self.request, template, **context)))

    def download(self, name: str, write: Callable[[Path], object]) -> Response:
        """Reply with the file that `write` makes, and delete it afterwards. `write` runs `unlocked`."""
        with ExitStack() as stack, self.unlocked():
            path = stack.enter_context(scratch_folder()) / safe_name(name)
            write(path)
            tidy = BackgroundTask(stack.pop_all().close)
        return FileResponse(path, filename=path.name, media_type="application/octet-stream", background=tidy)


def go(path: str, /, **parameters: object) -> Response:
    """Redirect to an address, with these parameters added to any that it has."""
    query = link("", **parameters)
    return RedirectResponse(path + (query.replace("?", "&", 1) if "?" in path else query), HTTPStatus.SEE_OTHER)


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= MAX_DIGITS):
        raise InputError("“{text}” is not a whole number.", text=text[:SHORT_FIELD_CHARACTERS])
    return int(text)


def decimal_number(text: str) -> float:
    text = text[:SHORT_FIELD_CHARACTERS]
    number = parse_number(text)
    if number is None:
        raise InputError("“{text}” is not a number.", text=text)
    return number
