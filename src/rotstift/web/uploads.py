"""Files that came through the page. They keep their names, which errors and some readers use."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from starlette.datastructures import UploadFile

from rotstift.errors import InputError, OutputError
from rotstift.tables import ColumnsNeeded, Sitting, read_sitting


def safe_name(name: str) -> str:
    """A file name that is one on every system, and leads into no other folder."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(name).name).strip(" .")[-100:] or "file"
    return f"_{name}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name) else name


class Upload:
    """Files in a private scratch folder until `discard`, with the options to read them by."""

    def __init__(self, files: Sequence[UploadFile], items: UploadFile | None = None) -> None:
        if not files:
            raise InputError("Choose a file first.")
        self._folder = TemporaryDirectory(prefix="rotstift-", ignore_cleanup_errors=True)
        self.paths = [self._save(file, str(number)) for number, file in enumerate(files)]
        self.items = self._save(items, "items") if items else None
        self.options: dict[str, Any] = {}
        self.sitting: Sitting | None = None
        self.error: InputError | None = None
        self.headers: Sequence[str] = ()

    def _save(self, file: UploadFile, place: str) -> Path:
        path = Path(self._folder.name, place, safe_name(file.filename or ""))
        try:
            path.parent.mkdir()
            with path.open("wb") as target:
                shutil.copyfileobj(file.file, target)
        except OSError as error:
            raise OutputError("{file} could not be received. Free some space on the disk.", file=path.name) from error
        return path

    def read(self, **options: Any) -> None:
        self.options, self.sitting, self.error = options, None, None
        try:
            self.sitting = read_sitting(*self.paths, items=self.items, **options)
        except InputError as error:
            self.error = error
            if isinstance(error, ColumnsNeeded):
                self.headers = error.headers

    def discard(self) -> None:
        self._folder.cleanup()

    def __enter__(self) -> "Upload":
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()
