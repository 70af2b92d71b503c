"""The results of a run so far, in a file of the caller's choice, so that an interrupted run can go on."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from rotstift.records import Audio


class Journal:
    """Lines of a key and a result. It holds transcripts, so its owner calls `remove` once they are safe elsewhere.

    Without a path, nothing is kept.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.earlier: dict[str, str] = {}
        if path and path.is_file():
            lines = path.read_text(encoding="ascii", errors="replace").split("\n")
            # A line that a killed run left unfinished lacks its second key.
            entries = (line.split("\t") for line in lines)
            self.earlier = {parts[0]: parts[1] for parts in entries if len(parts) == 3 and parts[0] == parts[2]}

    def add(self, key: str, result: str) -> None:
        if self.path:
            with open(self.path, "a", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(f"\n{key}\t{result}\t{key}")

    def remove(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)


def journal_key(audio: Audio, *circumstances: object) -> str:
    """Return a key that changes with the recording, and with whatever else its result depends on."""
    state: object = None
    with suppress(OSError, ValueError):
        status = Path(audio.file).stat()
        state = status.st_size, status.st_mtime_ns
    return hashlib.sha256(ascii((audio, state, circumstances)).encode() + (audio.data or b"")).hexdigest()[:32]
