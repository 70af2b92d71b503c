"""Rendering templates in the reader's language. Everything that they print is escaped."""

from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from rotstift.language.codes import language_choices, language_name
from rotstift.messages import INTERFACE_LANGUAGES, Message, decimal_sign
from rotstift.project.giving.cut_off import Typed
from rotstift.records import format_number
from rotstift.report.page import Number, translate
from rotstift.tables.reading.recorded import AUDIO_SUFFIXES
from rotstift.web.rendering import labels, marking

# The page's script sends the project's stamp in this header.
STAMP_HEADER = "x-rotstift-project"


def language_of(request: Request) -> str:
    """Return the first of the browser's languages that we have. Browsers list them by preference."""
    wanted = (entry.strip().lower()[:2] for entry in request.headers.get("accept-language", "").split(","))
    return next((language for language in wanted if language in INTERFACE_LANGUAGES), "en")


def by_script(request: Request) -> bool:
    """Return whether the page's script sent this request."""
    return STAMP_HEADER in request.headers


def link(path: str, /, **parameters: object) -> str:
    """Return an address with those of the parameters that have a value."""
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def exact(value: float) -> str:
    """Write a number with all its digits, so that a form sends back even a third unchanged."""
    return np.format_float_positional(value, trim="-")


def editable(value: float, language: str) -> str:
    """Write a number for a field, exactly and in the reader's notation."""
    return decimal_sign(exact(value), language)


def render(request: Request, template: str, **context: Any) -> str:
    return render_in(language_of(request), template, **context)


def render_in(language: str, template: str, /, **context: Any) -> str:
    return _environment(language).get_template(template).render(context)


def refusal(request: Request, status: int, message: Message) -> Response:
    """Reply with an error: as a page, or as a sentence that the page's script shows above what was typed."""
    if by_script(request):
        return PlainTextResponse(message.text(language_of(request)), status)
    return HTMLResponse(render(request, "refusal.html", message=message, admitted="visitor" in request.scope), status)


@cache
def _environment(language: str) -> Environment:
    """Return the templates, those of the kinds of item included, with filters that write in this language."""

    def number(value: float | None, missing: str = "–") -> str:
        return missing if value is None else decimal_sign(format_number(value), language)

    def percent(share: float, digits: int = 0) -> str:
        return Number.at_least(share, digits).text(language)

    def local_time(time: str) -> str:
        pattern = "%d.%m.%Y %H:%M" if language == "de" else "%Y-%m-%d %H:%M"
        return datetime.fromisoformat(time).astimezone().strftime(pattern)

    environment = Environment(
        loader=ChoiceLoader([PackageLoader("rotstift.web"), PackageLoader("rotstift.project.kinds", ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: translate(value, language) if isinstance(value, Message) else value,
    )
    environment.globals.update(_=Message, Number=Number, link=link, language=language, labels=labels, marking=marking)
    environment.globals.update(language_choices=language_choices, Typed=Typed, AUDIO_SUFFIXES=AUDIO_SUFFIXES)
    environment.filters.update(
        number=number,
        plain=exact,
        editable=lambda value: editable(value, language),
        language_name=lambda code: language_name(code).text(language),
        percent=percent,
        exact_percent=lambda share: Number.exact_percent(share).text(language),
        time=local_time,
    )
    return environment
