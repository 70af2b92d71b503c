"""JATOS's archive of results: a ZIP file with a folder for each run, and in that a text file for each component."""

import io
import re
import zipfile
import zlib

from rotstift.errors import InputError
from rotstift.tables.formats import limits

# Where the texts lie once the archive is unpacked.
RESULT_FILES = "study_result_*/comp-result_*/data.txt"
_RESULT = re.compile(r"(?:.*/)?study_result_(\d{1,18})/comp-result_(\d{1,18})/data\.txt")


def joined_results(file: str, data: bytes) -> bytes | None:
    """Return the results one after another, as JATOS's plain text has them. None for any other file."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return None
    matches = ((_RESULT.fullmatch(entry.filename), entry) for entry in archive.infolist())
    results = {(int(match[1]), int(match[2])): entry for match, entry in matches if match}
    if sum(entry.file_size for entry in results.values()) > limits.MAX_FILE_BYTES:
        most = limits.MAX_FILE_BYTES // limits.MEGABYTE
        raise InputError("{file} is larger than {most} MB. Split it into several files.", file=file, most=most)
    try:
        return b"\n".join(archive.read(results[run]) for run in sorted(results)) if results else None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, OSError) as error:
        raise InputError("{file} is damaged. Export the results from JATOS again.", file=file) from error
