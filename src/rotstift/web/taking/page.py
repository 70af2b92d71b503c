"""The learners' one page: as Rotstift serves it, or standing alone with all its sentences."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from rotstift.project import Project, fingerprint
from rotstift.project.giving.cut_off import CUT_OFF_MARK
from rotstift.project.giving.design import TIMING_COLUMNS, ImitationTest
from rotstift.project.giving.preparing import given_test, syllable_counts
from rotstift.project.giving.stimuli import check_recorded
from rotstift.project.giving.turns import MAX_ANSWER_CHARACTERS
from rotstift.project.storage.giving import stimulus_recordings
from rotstift.web.rendering.html import render_in
from rotstift.web.taking import texts

_SCRIPTS = ("jspsych/index.browser.min.js", "page.js", "written.js", "microphone.js", "oral.js", "feedback.js")
_JOINED_SCRIPT = "taking/test.js"
_SERVED_SCRIPTS = tuple(f"taking/{name}" for name in (*_SCRIPTS, "served.js", "flow.js"))
STANDALONE_SCRIPTS = tuple(f"taking/{name}" for name in (*_SCRIPTS, "standalone.js", "flow.js"))
OTHER_FILES = ("icon.svg", "taking/taking.css", "taking/jspsych/LICENSE.txt")


def static_file(name: str) -> bytes:
    return files("rotstift.web").joinpath(f"static/{name}").read_bytes()


def served_files() -> dict[str, bytes]:
    """Return the files of the served page. Its scripts are one, since a browser opens a connection for each."""
    joined = b";\n".join((b'"use strict"', *(static_file(name) + b"\n" for name in _SERVED_SCRIPTS)))
    return {_JOINED_SCRIPT: joined} | {name: static_file(name) for name in OTHER_FILES}


def outline(test: ImitationTest) -> dict[str, Any]:
    """Return what the page must know of a test. None of its sentences is among that."""
    sizes = {"practice": len(test.practice), "counted": len(test.counted)}
    return sizes | {name: getattr(test, name) for name in ("language", "letters", "instructions", "ending", "oral")}


@cache
def served_page(language: str, *, names: bool) -> str:
    return _page(language, {"codes": True, "names": names}, folder="/", scripts=[_JOINED_SCRIPT], jatos=False)


def standalone_page(project: Project, language: str = "en", *, stamp: str = "") -> str:
    """Return the page with all sentences: for a static folder, or with the project's `stamp` for the teacher's try."""
    test = given_test(project)
    syllables = syllable_counts(test, project.settings.load_rubric())
    check_recorded(project.store, test)
    recordings = stimulus_recordings(project.store)
    sentences = []
    for own in test.sentences:
        digest, played = recordings.get(own.text, ("", 0))
        sentences.append(own._asdict() | {"times": test.times(syllables[own], 0, played)._asdict(), "digest": digest})
    setup = {
        "id": fingerprint(json.dumps(test.sentences)),
        "names": True,
        "stamp": stamp,
        "test": outline(test),
        "sentences": sentences,
        "shuffled": test.shuffled,
        "columns": ["student", "item", "stimulus", "response", "language", *TIMING_COLUMNS],
        "cutOffMark": CUT_OFF_MARK,
    }
    return _page(language, setup, folder="/static/" if stamp else "", scripts=STANDALONE_SCRIPTS, jatos=not stamp)


def _page(language: str, setup: dict[str, Any], **context: object) -> str:
    setup |= {"texts": texts.in_all_languages(), "mostCharacters": MAX_ANSWER_CHARACTERS}
    return render_in(language, "giving/taking.html", setup=setup, **context)
