"""Routes: who may call a handler, and running it in a worker thread."""

from collections.abc import Callable
from enum import Enum, auto
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rotstift.errors import InputError, RotstiftError
from rotstift.messages import Message
from rotstift.project.grading.sheet import NotPrepared
from rotstift.web.rendering.html import refusal
from rotstift.web.routing.guard import Visitor
from rotstift.web.routing.visit import ANOTHER_PROJECT, Forbidden, Visit, go

MAX_FORM_FILES = 5000
MAX_FORM_FIELDS = 10_000

Handler = Callable[[Visit], Response]


class Access(Enum):
    """Who may call a route."""

    RATER = auto()
    OWNER = auto()
    LOCAL = auto()  # whoever started the program; needs no open project

    def admits(self, visitor: Visitor) -> bool:
        return {Access.RATER: True, Access.OWNER: visitor.is_owner, Access.LOCAL: visitor.local}[self]


class PageRoute(Route):
    """A route that checks the visitor's access, and calls its handler with both locks held."""

    def __init__(self, method: str, path: str, access: Access, handler: Handler) -> None:
        super().__init__(path, self._receive, methods=[method], name=handler.__name__)
        self.access = access
        self._handler = handler

    async def _receive(self, request: Request) -> Response:
        visitor: Visitor = request.scope["visitor"]
        if not self.access.admits(visitor):
            return refusal(request, HTTPStatus.FORBIDDEN, Message("Only the project's owner can do this."))
        async with request.form(max_files=MAX_FORM_FILES if visitor.local else 0, max_fields=MAX_FORM_FIELDS) as form:
            return await run_in_threadpool(self._handle, Visit(request, form, visitor))

    def _handle(self, visit: Visit) -> Response:
        posted = visit.request.method == "POST"
        with visit.locked():
            if visit.overtaken or (posted and visit.from_another_project):
                return refusal(visit.request, HTTPStatus.CONFLICT, ANOTHER_PROJECT)
            if visit.opened is None and self.access is not Access.LOCAL and not posted:
                return go("/start")
            desk = visit.desk
            try:
                return self._handler(visit)
            except RotstiftError as error:
                if isinstance(error, NotPrepared) and not posted:
                    desk.preparation.resume()
                    return visit.render("preparing.html")
                return refusal(visit.request, _status(error), error.message)
            finally:
                desk.preparation.resume()
                desk.hearing.resume()


def _status(error: RotstiftError) -> HTTPStatus:
    if isinstance(error, Forbidden):
        return HTTPStatus.FORBIDDEN
    return HTTPStatus.BAD_REQUEST if isinstance(error, InputError) else HTTPStatus.CONFLICT


class Routes(list[PageRoute]):
    """The routes of one module. `get` and `post` are decorators that add a handler."""

    def get(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        return self._adding("GET", path, access)

    def post(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        return self._adding("POST", path, access)

    def _adding(self, method: str, path: str, access: Access) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(PageRoute(method, path, access, handler))
            return handler

        return add
