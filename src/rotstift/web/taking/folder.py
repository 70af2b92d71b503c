"""The test as a static folder, for JATOS or any web server."""

import zipfile
from pathlib import Path

from rotstift.errors import InputError, OutputError
from rotstift.files import FilePath, replacing
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.giving.preparing import given_test
from rotstift.web.taking.page import OTHER_FILES, STANDALONE_SCRIPTS, standalone_page, static_file

WHERE_THE_DATA_GOES = (
    Message(
        "On JATOS, copy the files into a study's assets folder, and add a component with index.html that may be "
        "reloaded. Each answer goes to JATOS before the next sentence. Export the results' data, and drop that file "
        "on Rotstift's start page."
    ),
    Message(
        "A plain web server receives no answers. They stay in the learner's browser, and at the end the learner saves "
        "a file and must hand it in. Drop all these files on Rotstift's start page."
    ),
    Message(
        "Either way there are no codes, no extra time and no feedback, and anyone who reads the page's source finds "
        "the sentences."
    ),
)
NOT_FOR_ORAL = Message(
    "An oral test has no static folder. Give it with Rotstift, or record with jsPsych's audio-response plugin, whose "
    "data Rotstift reads."
)


def write_static(project: Project, path: FilePath, language: str = "en") -> None:
    """Write the test into a new or empty folder, or into a ZIP file. `language` is that of its README."""
    if given_test(project).oral:
        raise InputError(NOT_FOR_ORAL.template)
    path = Path(path)
    contents = {name: static_file(name) for name in (*STANDALONE_SCRIPTS, *OTHER_FILES)}
    contents["README.txt"] = "".join(f"{note.text(language)}\n\n" for note in WHERE_THE_DATA_GOES).encode()
    contents["index.html"] = standalone_page(project, language).encode()  # last, so that half a folder runs nothing
    if path.suffix.lower() == ".zip":
        with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
        return
    try:
        if path.exists() and any(path.iterdir()):
            raise OutputError("The folder {folder} is not empty. Choose a new one.", folder=path)
        for name, content in contents.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    except OSError as error:
        raise OutputError(
            "The folder {folder} could not be written ({cause}). Choose another.", folder=path, cause=error.strerror
        ) from error
