"""Replying with a sound file from the project, or with the part of it that a player asks for."""

import re
from collections.abc import Iterator
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from rotstift.project.storage import audio
from rotstift.project.storage.store import Store

# By what stands in a file's first bytes. MP3 has no such mark.
_TYPES = {b"RIFF": "wav", b"OggS": "ogg", b"ftyp": "mp4", b"\x1aE\xdf\xa3": "webm", b"fLaC": "flac"}
_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")


def sound(request: Request, store: Store, digest: str) -> Response:
    """Stream the file. A browser can jump within it only if it may ask for a range."""
    size = audio.size(store, digest)
    head = next((piece[:8] for *_, piece in audio.read(store, digest)), b"")
    kind = next((name for mark, name in _TYPES.items() if mark in head), "mpeg")
    start, end, headers = 0, size, {"Accept-Ranges": "bytes"}
    if wanted := _RANGE.fullmatch(request.headers.get("range", "")):
        start, end = int(wanted[1]), min(int(wanted[2] or size) + 1, size)
        if start >= end:
            return Response(None, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, {"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - start)
    status = HTTPStatus.PARTIAL_CONTENT if wanted else HTTPStatus.OK
    return StreamingResponse(_between(store, digest, start, end), status, headers, f"audio/{kind}")


def _between(store: Store, digest: str, start: int, end: int) -> Iterator[bytes]:
    for _, position, piece in audio.read(store, digest, start):
        if position >= end:
            return
        yield piece[max(start - position, 0) : end - position]
