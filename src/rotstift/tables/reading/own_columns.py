"""The user's own columns, by their usual headers: what a study or a school records beside the answers."""

import re
from collections.abc import Sequence

from rotstift.tables.reading.content import mostly, personal_role
from rotstift.tables.reading.roles import header_key, is_private, role_of

# With each role, the headers that have it where the cells leave that open.
_USUAL = {
    "own_person": re.compile(
        r"l1|(first|native|home)lang(uage)?|mothertongue|(mutter|erst|herkunfts|familien)sprache|language|sprache"
        r"|proficiency\w*|sprach(niveau|stand)|cefr(level)?|ger(niveau)?|lextale\w*|age|alter|gender|sex|geschlecht"
        r"|group|gruppe|class|klasse|course|kurs|cohort|kohorte|studiengang|semester|list|liste"
    ),
    "own_item": re.compile(r"cond(ition)?|bedingung|itemtype|(n|num)?syllables|silben(zahl)?"),
    "own_response": re.compile(r"(rt|reactiontime|responsetime|reaktionszeit|antwortzeit|latency|latenz)(ms|s)?"),
}
_BOOKKEEPING = re.compile(r"ip|.*(browser|useragent|url|token|passwor[dt]|hash|latitude|longitude|timestamp).*")
_NETWORK_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}|[\da-f]{0,4}(:[\da-f]{0,4}){3,7}|https?://.*")
_MAY_BE_OCCASION = re.compile(r"session|sitzung|wave|welle|phase|time|zeitpunkt|termin|test(phase|type)?")
_OCCASION = re.compile(r"((immediate|delayed)\W?)?(pre|prä|post|delayed|follow\W?up|vor|nach)\W?(test|her)?\W?\d?|t\d")


def usual_role(header: str) -> str:
    """Return the role of an own column that usually has this header, or an empty text."""
    key = "" if header.endswith("?") else header_key(header).removeprefix("spreadsheet")
    return next((role for role, headers in _USUAL.items() if headers.fullmatch(key)), "")


def is_personal(header: str, cells: Sequence[str]) -> bool:
    """Return whether a column may tell who someone is, as names and IP addresses do. None is kept unasked."""
    by_header = is_private(header) or _BOOKKEEPING.fullmatch(header_key(header))
    return bool(by_header or personal_role(cells) or mostly(_NETWORK_ADDRESS.fullmatch, cells))


def may_be_occasion(header: str) -> bool:
    return bool(_MAY_BE_OCCASION.fullmatch(header_key(header)))


def is_occasion(header: str, cells: Sequence[str]) -> bool:
    """Return whether a column tells a pre-test from a post-test, by its header or by cells such as `pre` and `T2`."""
    if role_of(header) == "occasion":
        return True
    return may_be_occasion(header) and mostly(lambda cell: _OCCASION.fullmatch(cell.lower()), cells)
