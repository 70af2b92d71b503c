"""Files that came through the page. They keep their names, which errors and some readers use."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Self

from starlette.datastructures import UploadFile

from rotstift.errors import InputError, OutputError, RotstiftError
from rotstift.files import Scratch, renamed
from rotstift.messages import Message
from rotstift.tables.reading.recorded import AUDIO_SUFFIXES

# File systems count a name's bytes, and Windows limits the whole path.
_NAME_BYTES = 120
_FOLDERS_KEPT = 3


def safe_name(name: str) -> str:
    """Return a file name that is valid on every system and leads into no other folder. A long one loses its middle."""
    name = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", re.sub(r"[/\\]", "-", name)).strip(" .") or "file"
    if len(encoded := name.encode()) > _NAME_BYTES:
        name = (encoded[: _NAME_BYTES // 2] + b"~" + encoded[-_NAME_BYTES // 2 :]).decode(errors="ignore")
    return f"_{name}" if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name) else name


class Upload:
    """Files in a private scratch folder until `discard` deletes them."""

    def __init__(self, files: Sequence[UploadFile], items: UploadFile | None = None, *, folders: bool = False) -> None:
        if not files:
            raise InputError("Choose a file first.")
        try:
            self._scratch = Scratch()
        except OSError as error:
            raise _not_received(_own_name(files[0])) from error
        self._names: dict[str, str] = {}  # as the user knows them, by their paths and names here
        self.paths: list[Path] = []
        self.items: Path | None = None
        self.add(files, items, folders=folders)

    def add(self, files: Sequence[UploadFile], items: UploadFile | None = None, *, folders: bool = False) -> None:
        """Save further files. With `folders`, each keeps those that its name has, which may say whose it is."""
        for file in files:
            name = PureWindowsPath(file.filename or "")
            inside = list(map(safe_name, name.parts[-1 - _FOLDERS_KEPT : -1])) if folders else []
            # A folder of its own would pass for the learner's.
            together = inside or name.suffix.lower() in AUDIO_SUFFIXES
            self.paths.append(self._save(file, Path("recordings", *inside) if together else Path(str(len(self.paths)))))
        if items:
            self.items = self._save(items, Path("items"))

    def _save(self, file: UploadFile, place: Path) -> Path:
        name = _own_name(file)
        path = self._scratch.path / place / safe_name(name)
        if path.exists():
            self.discard()
            raise InputError("Two files are named {file}. Drop the folder that holds their folders.", file=name)
        self._names |= {str(path): name, path.name: name}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as target:
                shutil.copyfileobj(file.file, target)
        except OSError as error:
            self.discard()
            raise _not_received(name) from error
        return path

    def explain(self, error: RotstiftError) -> Message:
        """Return the error's message, with each file under the name that the user knows."""
        return renamed(error.message, self._names)

    def discard(self) -> None:
        self._scratch.discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, RotstiftError):
            error.message = self.explain(error)
        self.discard()


def _own_name(file: UploadFile) -> str:
    """Return a file's name without the folders, which some browsers send along."""
    return PureWindowsPath(file.filename or "").name or "file"


def _not_received(name: str) -> OutputError:
    return OutputError("{file} could not be received. Free some space on the disk.", file=name)
