"""All that a learner can ask for: the page and its files, and six steps that concern only their own attempt."""

import asyncio
import base64
import json
import logging
import mimetypes
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from http import HTTPStatus
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from rotstift.errors import InputError, ProjectError
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.giving import feedback
from rotstift.project.giving.design import Ending, Measured
from rotstift.project.giving.turns import NotAdmitted, Proctor, Standpoint
from rotstift.web.rendering.html import language_of
from rotstift.web.taking import page
from rotstift.web.taking.commits import CommitQueue
from rotstift.web.taking.gate import RECORDING_PATH, TOO_FREQUENT, Gate, RateLimit, address_of, refuse

# From one address: wrong codes at once, and then per second. With 300 codes, a hit would take over 80 years.
WRONG_CODES = 30, 1.0
_BODY_SECONDS = 10
_RECORDING_SECONDS = 60
# A recording is its request's whole body, so the other values are here, as JSON.
ANSWER_HEADER = "X-Rotstift-Answer"
_UPLOADS_AT_ONCE = 2  # for one learner: one may have been given up on
_LONGEST_ID = 100
_LARGEST_NUMBER = 2**40

Value = TypeVar("Value")
Step = Callable[["Fields"], Awaitable[object]]


class Malformed(InputError):
    """A request that our page would not send."""

    def __init__(self) -> None:
        super().__init__(Message("This request could not be understood. Reload the page.").template)


class TooFrequent(InputError):
    """One address or learner has asked too often."""


class Fields:
    """The JSON object of a request. Each value is checked as it is taken."""

    def __init__(self, request: Request, values: object) -> None:
        if not isinstance(values, dict):
            raise Malformed
        self.request, self.values = request, values

    def of_type(self, name: str, kind: type[Value]) -> Value:
        value = self.values.get(name)
        if type(value) is not kind or (isinstance(value, int) and not 0 <= value < _LARGEST_NUMBER):
            raise Malformed
        return value

    def text(self, name: str) -> str:
        # JSON allows half a surrogate pair, which no file can hold.
        return self.of_type(name, str).encode(errors="replace").decode().replace("\0", "")

    @property
    def session(self) -> str:
        return self.text("session")

    @property
    def request_id(self) -> str:
        """The browser's name for its request for a sentence."""
        if not 0 < len(request := self.text("request")) <= _LONGEST_ID:
            raise Malformed
        return request

    def measured(self) -> Measured:
        own = Fields(self.request, self.values.get("measured"))
        unknown = {"first_key_ms": None} if own.values.get("first_key_ms") is None else {}
        kinds = dict.fromkeys(Measured._fields, int) | {"cut_off": bool}
        return Measured._make(None if name in unknown else own.of_type(name, kind) for name, kind in kinds.items())


class LearnersApp:
    """The steps of an attempt. Only `feedback` looks at the project, and not while someone else is using it."""

    def __init__(self, project: Project, proctor: Proctor) -> None:
        self._project, self._proctor, self._commits = project, proctor, CommitQueue(proctor)
        self._sessions: set[str] = set()  # that were right, and go on while others at their address guess
        self._uploading: Counter[str] = Counter()  # by session
        self._wrong = RateLimit(*WRONG_CODES)
        self._names = RateLimit(400, 0.2)
        self._by_session = RateLimit(40, 10)

    def behind_gate(self, hosts: Collection[str]) -> Gate:
        steps = (self.enter, self.standpoint, self.next, self.answer, self.recording, self.feedback)
        routes = [Route(f"/{step.__name__}", self._endpoint(step), methods=["POST"]) for step in steps]
        routes += [Route(f"/{name}", _file(name, content)) for name, content in page.served_files().items()]
        return Gate(Starlette(routes=[Route("/", self._page), *routes]), hosts)

    async def _page(self, request: Request) -> Response:
        test = await self._commits.do(lambda: self._proctor.test)
        return HTMLResponse(page.served_page(language_of(request), names=test.names))

    def _endpoint(self, step: Step) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            try:
                fields = await _read(request)
                self._check_rate(fields, entering=step == self.enter)
                return JSONResponse(await step(fields))
            except TooFrequent as error:
                return refuse(request, HTTPStatus.TOO_MANY_REQUESTS, error.message)
            except NotAdmitted as error:
                self._wrong.count(address_of(request))
                return refuse(request, HTTPStatus.FORBIDDEN, error.message)
            except InputError as error:
                return refuse(request, HTTPStatus.BAD_REQUEST, error.message)
            except ProjectError as error:  # its message names the teacher's file
                logging.getLogger(__name__).error("%s", error)
                return Response(status_code=HTTPStatus.SERVICE_UNAVAILABLE)
            except (TimeoutError, ClientDisconnect):
                return Response(status_code=HTTPStatus.REQUEST_TIMEOUT, headers={"Connection": "close"})

        return respond

    def _check_rate(self, fields: Fields, *, entering: bool) -> None:
        known = not entering and fields.session in self._sessions
        if not self._by_session.allows(fields.session) if known else self._wrong.exceeded(address_of(fields.request)):
            raise TooFrequent(TOO_FREQUENT.template)

    def _standpoint(self, session: str, standpoint: Standpoint | None = None) -> dict[str, Any]:
        standpoint = standpoint or self._proctor.standpoint(session)
        self._sessions.add(session)
        return standpoint._asdict() | {"test": page.outline(self._proctor.test)}

    async def enter(self, fields: Fields) -> object:
        by_name = "name" in fields.values
        typed = fields.text("name" if by_name else "code")
        if by_name and not self._names.allows(address_of(fields.request)):
            raise TooFrequent(TOO_FREQUENT.template)

        def step() -> object:
            session = self._proctor.enter_name(typed) if by_name else self._proctor.enter_code(typed)
            return self._standpoint(session) | {"session": session}

        return await self._commits.do(step)

    async def standpoint(self, fields: Fields) -> object:
        session = fields.session
        return await self._commits.do(lambda: self._standpoint(session))

    async def next(self, fields: Fields) -> object:
        session, request = fields.session, fields.request_id
        turn = self._proctor.fetch(session, request) or await self._commits.do(
            lambda: self._proctor.next(session, request)
        )
        return turn and {
            "trial": turn.trial,
            **(
                {"kind": "written", "sentence": turn.sentence.text}
                if turn.sound is None
                else {"kind": "oral", "sound": base64.b64encode(turn.sound).decode()}
            ),
            "practice": turn.sentence.practice,
            "times": turn.times._asdict(),
        }

    async def answer(self, fields: Fields) -> object:
        return await self._save(fields, fields.text("text"))

    async def recording(self, fields: Fields) -> object:
        """Take a spoken answer. Only a learner's is read, and only so many at once."""
        session = fields.session
        if not self._proctor.test.oral:
            raise Malformed
        if session not in self._sessions:
            await self.standpoint(fields)
        if self._uploading[session] >= _UPLOADS_AT_ONCE:
            raise TooFrequent(TOO_FREQUENT.template)
        self._uploading[session] += 1
        try:
            async with asyncio.timeout(_RECORDING_SECONDS):
                recording = await fields.request.body()
            return await self._save(fields, recording)
        finally:
            self._uploading[session] -= 1

    async def _save(self, fields: Fields, given: str | bytes) -> object:
        session, request = fields.session, fields.request_id if "request" in fields.values else ""
        answer = fields.of_type("trial", int), given, fields.measured(), request
        return await self._commits.do(lambda: self._standpoint(session, self._proctor.answer(session, *answer)))

    async def feedback(self, fields: Fields) -> object:
        """Return the learner's scores as far as the teacher shows them, or None while they are not at hand."""
        session = fields.session
        learner = await self._commits.do(lambda: self._proctor.finisher(session))
        if self._proctor.test.ending is Ending.NOTHING:
            raise InputError("This test shows no scores.")
        return await run_in_threadpool(feedback.if_at_hand, self._project, learner, language_of(fields.request))


async def _read(request: Request) -> Fields:
    if request.scope["path"] == RECORDING_PATH:
        body = request.headers.get(ANSWER_HEADER, "").encode()
    else:
        async with asyncio.timeout(_BODY_SECONDS):
            body = await request.body()
    try:
        return Fields(request, json.loads(body))
    except (ValueError, RecursionError) as error:
        raise Malformed from error


def _file(name: str, content: bytes) -> Callable[[Request], Awaitable[Response]]:
    async def send(request: Request) -> Response:
        # Browsers fetch these over several connections each, of which a room's would be too many to keep.
        return Response(content, media_type=mimetypes.guess_type(name)[0], headers={"Connection": "close"})

    return send
