"""Saving a form of stored values without overwriting what another tab has saved since the form was shown.

The form carries a fingerprint of each value as it was shown. Only the fields that differ from that are saved.
Where the stored value differs too, nothing is saved until the user has seen both values and chosen one.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import wraps
from http import HTTPStatus

from starlette.responses import HTMLResponse, Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import fingerprint
from rotstift.web.forms.fields import CHECKBOX, Field
from rotstift.web.rendering.html import by_script, refusal, render
from rotstift.web.routing.routes import Handler
from rotstift.web.routing.visit import Visit

# The length of a value's fingerprint. A page of items carries some hundreds of them.
_MARK_CHARACTERS = 12


@dataclass(frozen=True, slots=True)
class Clash:
    """A field that this tab and another have changed, each to a value of its own."""

    name: str
    stored: Field
    typed: str
    chosen: object  # what the form sent, if it has been asked before

    @property
    def settled(self) -> bool:
        return self.chosen in (self.choice("stored"), self.choice("typed"))

    def choice(self, side: str) -> str:
        """Return what the form sends to keep "stored" or "typed". It holds only for this stored value."""
        return f"{side} {_mark(self.stored.text)}"

    def sentence(self) -> Message:
        return Message(
            "{field}: you typed “{typed}”, but “{stored}” was saved meanwhile. Reload the page before you change it.",
            field=self.stored.label,
            typed=self.stored.words(self.typed),
            stored=self.stored.words(self.stored.text),
        )


class Clashes(Exception):
    """A form cannot be saved until the user has chosen between two values."""

    def __init__(self, clashes: list[Clash]) -> None:
        self.clashes = clashes


def asks_about_clashes(handler: Handler) -> Handler:
    """Make a handler that calls `changes` reply to clashes with the question which value to keep."""

    @wraps(handler)
    def asking(visit: Visit) -> Response:
        try:
            return handler(visit)
        except Clashes as found:
            if by_script(visit.request):  # which puts the question into the form
                question = render(visit.request, "shared/clashes.html", clashes=found.clashes)
                return HTMLResponse(question, HTTPStatus.CONFLICT)
            return refusal(visit.request, HTTPStatus.CONFLICT, found.clashes[0].sentence())

    return asking


def shown(fields: Mapping[str, Field]) -> str:
    """Return the value of the form's hidden field `shown`."""
    return json.dumps({name: _mark(found.text) for name, found in fields.items()})


def changes(form: Mapping[str, object], fields: Mapping[str, Field]) -> dict[str, str]:
    """Return what this tab changed, by the fields' names. `fields` are the values stored now.

    Raises `Clashes` where another tab changed the same field to something else.
    """
    before = _read_shown(str(form.get("shown", "{}")))
    changed, clashes = {}, []
    for name, stored in fields.items():
        # A browser leaves out a checkbox that is not ticked.
        sent = form.get(name, "" if name in before and stored.choices is CHECKBOX else None)
        if not isinstance(sent, str):
            continue
        typed, now = _tidy(sent), _mark(stored.text)
        if _mark(typed) in (now, before.get(name)):
            continue
        if before.get(name, now) != now:
            clash = Clash(name, stored, typed, form.get(f"keep-{name}"))
            clashes.append(clash)
            if clash.chosen != clash.choice("typed"):
                continue
        changed[name] = typed
    # The settled ones are asked again too, since the new question replaces the one that holds their choices.
    if not all(clash.settled for clash in clashes):
        raise Clashes(clashes)
    return changed


def _read_shown(text: str) -> dict[str, object]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise InputError("The form did not arrive whole. Reload this page.") from error


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _mark(text: str) -> str:
    return fingerprint(_tidy(text))[:_MARK_CHARACTERS]
