"""An imitation item's target structure, as a project needs it."""

import json

from rotstift.errors import InputError
from rotstift.imitation import Rubric
from rotstift.imitation.structure.marking import Marked, mark
from rotstift.records import Item


def marked_target(item: Item, rubric: Rubric, language: str) -> Marked | None:
    """Return the item's target as found in its stimulus; None unless it has one and the rubric scores by it."""
    if rubric.method != "structure" or item.target is None:
        return None
    try:
        return mark(item.stimulus, item.target, rubric, language)
    except InputError:
        # The target of an item that is not graded has not been checked, and must not keep the project from opening.
        return None


def task_of(item: Item, rubric: Rubric, language: str) -> str:
    """Return all of an item that its scores and its raters' decisions depend on.

    That is the stimulus, and any target's place and forms. The structure's name and how a form was typed do not count.
    """
    marked = marked_target(item, rubric, language)
    if marked is None:
        return item.stimulus
    return json.dumps([item.stimulus, marked.stimulus.span, sorted({wording.form for wording in marked.accepted})])
