"""Columns that a teacher added to a form's responses, such as a note, a group or a total."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rotstift.tables.reading.roles import header_key

_OFFICE_WORD = (
    "notes?|noten|notiz(en)?|comments?|kommentare?|remarks?|(be|an)merkung(en)?|feedback|group|gruppe|class|klasse"
    "|course|kurs|level|niveau|einstufung|placement|teacher|lehrkraft|lehrer(in)?|dozent(in)?|rater|total|sum|summe"
    "|gesamt|score|points|punkte|punktzahl|grade|marks?|bewertung|result|ergebnis|percent(age)?|prozent|passed|bestanden"
)
_QUALIFIER = r"\d|q|f|question|frage|aufgabe|teil|part|my|meine?|final|end|max|internal|interne?|s|der|des|in"
_OFFICE_HEADER = re.compile(f"(?=.*({_OFFICE_WORD}))({_OFFICE_WORD}|{_QUALIFIER})+")
_OUR_REMARKS = re.compile("reasons?|source|scorer|rule|deviations|missing|explanation|begründung")
_MOST_CHARACTERS = 30


class AddedColumns(NamedTuple):
    """Columns by position. The `likely` ones could also be questions, and so their cells are kept."""

    surely: Collection[int] = ()
    likely: Collection[int] = ()


def added_columns(headers: Mapping[int, str], scored: Collection[int]) -> AddedColumns:
    """Find the added columns among those that might be questions. A quiz has `scored` each of its own."""
    bare = [
        at for at, text in headers.items() if at not in scored and "?" not in text and len(text) <= _MOST_CHARACTERS
    ]
    named = {at for at in bare if _OFFICE_HEADER.fullmatch(header_key(headers[at]))}
    others = [text for at, text in headers.items() if at not in named]
    if not others:
        return AddedColumns()
    if len(scored) > len(set(bare) - named):
        return AddedColumns(named, set(bare) - named)
    # Among single words, as in a vocabulary test, `Gruppe` may be one more to translate.
    mostly_single_words = sum(map(str.isalpha, others)) > len(others) / 2
    return AddedColumns(likely=named) if mostly_single_words else AddedColumns(surely=named)


def is_office_header(header: str) -> bool:
    """Return whether a header is that of a teacher's or Rotstift's remarks on the answers."""
    key = header_key(header)
    return bool(_OUR_REMARKS.fullmatch(key) or (len(key) <= _MOST_CHARACTERS and _OFFICE_HEADER.fullmatch(key)))
