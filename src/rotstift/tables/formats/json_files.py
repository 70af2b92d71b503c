"""JSON files as rows of text."""

import json
import re
from collections.abc import Sequence
from typing import Any

from rotstift.errors import InputError
from rotstift.tables.formats import limits

_LIST_OF_OBJECTS = re.compile(r"\s*\[\s*(\[\s*)?\{")


def is_json(text: str) -> bool:
    return bool(_LIST_OF_OBJECTS.match(text))


def json_rows(file: str, text: str) -> list[Sequence[str]]:
    """Return the header and rows of a list of objects (jsPsych), or of such a list inside another (Moodle)."""
    try:
        parts = json.loads(text)
        records = [record for part in parts for record in (part if isinstance(part, list) else [part])]
        headers = list(dict.fromkeys(key for record in records for key, _ in record.items()))
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError("{file} is not a JSON list of records. Export it again, as CSV.", file=file) from error
    limits.check_extent(file, len(records), len(records) * len(headers))
    rows = [[json_text(record.get(header)) for header in headers] for record in records]
    return [list(map(json_text, headers)), *rows]


def json_text(value: Any) -> str:
    """Return a JSON value as a cell, without the half surrogate pairs that JSON allows and no file can hold."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode("utf-8").replace("\r\n", "\n")
