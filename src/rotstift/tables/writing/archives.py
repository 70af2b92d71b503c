"""Writing a ZIP file that may be abandoned halfway."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


@contextmanager
def new_archive(path: Path) -> Iterator[ZipFile]:
    """`ZipFile`'s own exit would try to complete the file, and can hide a Ctrl-C behind an error of its own."""
    with path.open("wb") as file:
        # Stronger compression would double the time of a large export.
        archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
        try:
            yield archive
            archive.close()
        finally:
            archive.fp = None
