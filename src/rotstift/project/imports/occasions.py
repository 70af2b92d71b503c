"""Occasions, such as a pre-test and a post-test: giving a file one, and relating a file's to those of a project."""

from collections.abc import Mapping
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.project.imports.contents import ProjectContents
from rotstift.records import Person
from rotstift.tables import Sitting, quoted
from rotstift.tables.reading.table import one_line
from rotstift.tables.writing.occasions import FIRST_OCCASION, occasions_of

MAX_OCCASION_CHARACTERS = 60


def on_occasion(sitting: Sitting, occasion: str) -> Sitting:
    """Return a sitting as that of an occasion, on which its learners have totals and levels of their own."""
    if not (occasion := one_line(occasion)):
        return sitting
    if len(occasion) > MAX_OCCASION_CHARACTERS:
        raise InputError("An occasion's name may have {most} characters. Shorten it.", most=MAX_OCCASION_CHARACTERS)
    if (named := occasions_of(sitting.people)) not in ([], [occasion]):
        raise InputError("This file names its occasions itself: {names}. Give it none.", names=quoted(named))
    return with_learners(sitting, {learner.id: learner.on(occasion) for learner in sitting.people})


def with_learners(sitting: Sitting, learners: Mapping[str, Person]) -> Sitting:
    """Return the sitting with these learners in the place of those whose ids are the keys."""
    if not (ids := {old: learner.id for old, learner in learners.items() if learner.id != old}):
        return sitting
    return replace(
        sitting,
        people=[learners.get(learner.id, learner) for learner in sitting.people],
        responses=[
            replace(given, student=ids[given.student]) if given.student in ids else given for given in sitting.responses
        ],
    )


def with_project_occasions(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Spell the file's occasions as the project does, and refuse a file that does not say which one it belongs to."""
    known, given = occasions_of(contents.learners.values()), occasions_of(sitting.people)
    if known and not given:
        raise InputError(
            "This project has the occasions {names}. Say which one this file belongs to, or name a new one: "
            "on this page, or with --occasion.",
            names=quoted(known),
        )
    spelt = {occasion.casefold(): occasion for occasion in known}
    names = {name: spelt.get(name.casefold(), name) for name in given if name not in known}
    names = {name: spelling for name, spelling in names.items() if spelling not in given}
    if given and not all(learner.occasion for learner in contents.learners.values()):
        first = (name for name in given if name.casefold() == FIRST_OCCASION or _is_unnamed(contents, sitting, name))
        if name := next(first, None):
            names[name] = ""
    renamed = (learner for learner in sitting.people if learner.occasion in names)
    return with_learners(sitting, {learner.id: learner.on(names[learner.occasion]) for learner in renamed})


def _is_unnamed(contents: ProjectContents, sitting: Sitting, occasion: str) -> bool:
    """Whether the project has this occasion without a name: most of those answers are here, and none differs."""
    if any(learner.occasion == occasion for learner in contents.learners.values()):
        return False
    students = {learner.id: learner.student for learner in sitting.people if learner.occasion == occasion}
    theirs = (given for given in sitting.responses if given.student in students)
    overlap = contents.overlap((students[given.student], given.item, given.text) for given in theirs)
    unnamed = {learner.id for learner in contents.learners.values() if not learner.occasion}
    stored = sum(key[0] in unnamed for key, response in contents.responses.items() if response.text)
    return overlap.distinct > 1 and overlap.compared == overlap.same > stored / 2
