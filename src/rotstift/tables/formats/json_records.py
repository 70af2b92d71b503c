"""JSON files as rows of text."""

import json
from collections.abc import Sequence
from typing import Any

from rotstift.errors import InputError
from rotstift.tables.formats import limits


def json_rows(file: str, text: str) -> list[Sequence[str]]:
    """A list of objects, as jsPsych saves it, or such a list inside another, as Moodle does."""
    try:
        parts = json.loads(text, parse_int=str, parse_float=str)
        records = [record for part in parts for record in (part if isinstance(part, list) else [part])]
        headers = list(dict.fromkeys(key for record in records for key, _ in record.items()))
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError("{file} is not a JSON list of records. Export it again, as CSV.", file=file) from error
    limits.check_extent(file, len(records), len(records) * len(headers))
    return [list(map(json_text, row)) for row in (headers, *(map(record.get, headers) for record in records))]


def json_text(value: Any) -> str:
    """A JSON value as a cell. Half a surrogate pair, which JSON allows, could never be written out again."""
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode("utf-8").replace("\r\n", "\n")
