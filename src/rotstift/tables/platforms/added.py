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
_MOST_CHARACTERS = 30


class Added(NamedTuple):
    """Columns by position. The `likely` ones could also be questions, and so their cells are kept."""

    surely: Collection[int] = ()
    likely: Collection[int] = ()


def added_columns(headers: Mapping[int, str], scored: Collection[int]) -> Added:
    """Among the columns that might be questions. A quiz has `scored` each of its own in a further column."""
    bare = [
        at for at, text in headers.items() if at not in scored and "?" not in text and len(text) <= _MOST_CHARACTERS
    ]
    named = {at for at in bare if _OFFICE_HEADER.fullmatch(header_key(headers[at]))}
    others = [text for at, text in headers.items() if at not in named]
    if not others:
        return Added()
    if len(scored) > len(set(bare) - named):
        return Added(named, set(bare) - named)
    # Among single words, as in a vocabulary test, `Gruppe` may be one more to translate.
    return Added(likely=named) if 2 * sum(map(str.isalpha, others)) > len(others) else Added(named)
