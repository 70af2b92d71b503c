"""Making a project that gives a test, and changing that test."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rotstift.errors import InputError
from rotstift.files import FilePath, replacing
from rotstift.imitation import Rubric, fitting_rubric
from rotstift.imitation.api import check_language
from rotstift.imitation.text.stimulus import checked_words, read_stimulus
from rotstift.language.codes import language_code
from rotstift.language.detection import find_language
from rotstift.language.text import answer_key
from rotstift.project.giving import amendments, stimuli
from rotstift.project.giving.design import ImitationTest, ListedSentence
from rotstift.project.giving.letters import special_letters
from rotstift.project.kinds import KINDS
from rotstift.project.project import Project
from rotstift.project.settings import Settings
from rotstift.project.storage import giving
from rotstift.project.storage.imports import add_item
from rotstift.project.storage.settings import write_settings
from rotstift.records import Item, Kind
from rotstift.tables.summary import MAX_QUOTED

# For written tests in the languages that the paper's rubric does not know.
_RUBRIC_FOR_ANY_LANGUAGE = "points"


def create(
    path: str | Path, test: ImitationTest, recordings: Mapping[str, FilePath] | None = None, **settings: Any
) -> Project:
    """Make a project that gives this test, whole or not at all. `settings` are those of `Project.create`.

    `recordings` are the sentences' sound files, by their texts. With any, the test is oral.
    """
    path = Path(path)
    if path.exists():
        raise InputError("{file} exists already. Open it, or choose another name.", file=path)
    language = settings.pop("language", "")
    test = replace(test, language=test.language or language)
    if recordings or test.oral:
        test, settings = test.as_oral(), {"rubric": fitting_rubric((), (), spoken=True)} | settings
    with replacing(path) as scratch, Project.create(scratch, None, **settings) as project:
        save(project, test, keep_rubric="rubric" in settings)
        if recordings:
            stimuli.add_recordings(project, recordings)
    return Project(path)


def given_test(project: Project) -> ImitationTest:
    if (test := giving.read_test(project.store)) is None:
        raise InputError("This project gives no test. Prepare one on the start page.")
    return test


def save(project: Project, test: ImitationTest, *, keep_rubric: bool = False) -> None:
    """Store the test. Its sentences and language can change only until a learner has had a sentence.

    A rubric that cannot score the language gives way to one that can, unless it is to be kept.
    """
    with project.lock:
        store, before = project.store, giving.read_test(project.store)
        named, test = language_code(test.language), _completed(test)
        if before and before.oral != test.oral:
            raise InputError("A test stays written or oral. Prepare a new test.")
        if before and (before.sentences, before.language) == (test.sentences, test.language):
            giving.write_test(store, replace(test, sentences=giving.listed_sentences(store)))
            amendments.note(project)
            return
        settings = project.settings if keep_rubric else _with_rubric_for(project.settings, test.language)
        _check_sentences(test, settings.load_rubric())
        items = [
            Item(key, Kind.IMITATION, stimulus=text, language=named, found_language=test.language)
            for key, text, _ in test.counted
        ]
        for item in items:
            KINDS[item.kind].check(item, settings)
        with store.transaction():
            if giving.has_begun(store):
                raise InputError("The test has begun, so its sentences and language stay. Prepare a new test.")
            giving.delete_sentences(store)
            for item in items:
                add_item(store, item)
            write_settings(store, settings)
            giving.write_test(store, test)
        project.reload()


def _completed(test: ImitationTest) -> ImitationTest:
    """Return the test with its language and letters, which are found where they are not given."""
    if not test.counted:
        raise InputError("The test has no sentence that counts. Put each sentence on a line of its own.")
    texts = [sentence.text for sentence in test.sentences]
    language = language_code(test.language) or find_language(texts)
    if not language:
        raise InputError("The language of the sentences is unclear. Choose it on the page, or name it with --language.")
    letters = special_letters(language, texts) if test.letters is None else test.letters
    return replace(test, language=language, letters="".join(dict.fromkeys("".join(letters.split()))))


def _with_rubric_for(settings: Settings, language: str) -> Settings:
    try:
        check_language(settings.load_rubric(), language)
    except InputError:
        return settings.changed(rubric=_RUBRIC_FOR_ANY_LANGUAGE)
    return settings


def _check_sentences(test: ImitationTest, rubric: Rubric) -> None:
    for sentence in test.sentences:
        checked_words(sentence.text, rubric, test.language)
    texts = {answer_key(own.text): own.text for own in test.sentences}
    keys = Counter(answer_key(own.text) for own in test.sentences)
    ids = Counter(own.id for own in test.counted)
    if twice := [*(texts[key] for key in keys if keys[key] > 1), *(key for key in ids if ids[key] > 1)]:
        raise InputError("“{text}” stands twice in the list. Keep one.", text=twice[0][:MAX_QUOTED])


@lru_cache(maxsize=4)
def syllable_counts(test: ImitationTest, rubric: Rubric) -> dict[ListedSentence, int]:
    return {own: read_stimulus(own.text, rubric, test.language).syllables for own in test.sentences}
