"""The checks of a table with a row per learner."""

import re
from collections.abc import Sequence

from rotstift.messages import Message
from rotstift.tables.checks.checker import (
    FEW_ROWS,
    MANY_ROWS,
    MOST_CHOICES,
    SENTENCE_WORDS,
    SOME_ROWS,
    Checker,
)
from rotstift.tables.reading import content
from rotstift.tables.reading.roles import (
    IGNORE,
    LEARNER_ROLES,
    RESPONSE_ROLES,
    header_key,
    is_private,
    role_of,
)

_PASSAGE_WORDS = 8
_ASKS_NAME = re.compile(
    r"wiehei(ß|ss)(tdu|ensie)|(what(i?s)|wie(ist|lautet))(your|dein|ihr)(full|vollständiger)?name"
    r"|((please|bitte)?(enter|type|write|gib|gebensie)(in|bitte)?(your|deinen|ihren)(full|vollständigen)?namen?"
    r"(ein|an|here)?)"
)


def _ids_of_rows(check: Checker) -> None:
    """An id that never varies is no id. In a vocabulary test, `name` and `student` are words to translate."""
    questions = check.plan.headers(*RESPONSE_ROLES)
    vocabulary = sum(map(str.isalpha, questions)) > len(questions) / 2
    for header in check.guessed(*LEARNER_ROLES, IGNORE):
        cells = content.sampled(check.columns[header])
        if len(cells) < FEW_ROWS or role_of(header) not in LEARNER_ROLES:
            continue
        repetitive = len(set(cells)) <= len(cells) * 2 / 3
        if (
            vocabulary
            and header.isalpha()
            and repetitive
            and content.mostly(content.is_word, cells)
            and _others_name(check, header)
        ):
            check.assign(header, "response", Message("holds the same words for many people, and is read as answers."))
        elif len(set(cells)) == 1 and header in check.plan.headers("student") and not check.plan.headers("attempt"):
            check.assign(header, IGNORE, Message("is the same for everyone, and so names nobody."))


def _others_name(check: Checker, header: str) -> bool:
    """Return whether other columns, such as an address or a time, tell all rows apart."""
    others = [check.columns[other] for other in check.plan.headers(*LEARNER_ROLES, "run", "time") if other != header]
    return len(set(zip(*others, strict=True))) == len(check.sources)


def _questions(check: Checker) -> None:
    """Names, addresses and birth dates are no answers, and neither is a text that is the same for everyone."""
    for header in check.guessed("response"):
        cells, item = check.columns[header], check.tables[0].items.get(header)
        label = item.question if item and item.question else header
        role = "name" if _ASKS_NAME.fullmatch(header_key(label)) else IGNORE if is_private(label) else ""
        # “Wie heißt du?” may also be a question of a beginners' test, whose answers are sentences.
        if role == "name" and content.mostly(lambda cell: re.match(r"(?i)(ich|mein|my|i) ", cell), cells):
            continue
        role = role or content.personal_role(cells, SOME_ROWS if "?" in label else FEW_ROWS)
        same = len(set(cells)) == 1 and bool(cells[0].strip())
        if len(check.plan.headers("response")) == 1:
            break
        if role:
            taken = role == "name" and check.plan.headers("first_name", "last_name")
            check.assign_if_free(
                header, IGNORE if taken else role, Message("holds personal details, and is no question.")
            )
        elif content.mostly(content.TIMESTAMP.fullmatch, cells):
            check.assign_if_free(header, "time", Message("holds times, and is no question."))
        elif same and _is_passage(header, cells):
            check.assign(header, IGNORE, Message("is the same for everyone, and so holds no answers."))
        elif same and len(cells) >= MANY_ROWS:
            check.assign(header, "ungraded", Message("is the same for everyone, and so holds no answers."))


def _long_table(check: Checker) -> None:
    """Where people fill several rows and another column tells those apart, the table may have a row per answer."""
    people, slots = check.key(*LEARNER_ROLES, "occasion"), check.guessed(*RESPONSE_ROLES)
    if "items" in check.decided or check.plan.account or check.plan.headers("attempt", "time", "run"):
        return
    if not check.plan.headers(*LEARNER_ROLES) or len(set(people)) > len(people) / 2:
        return
    varying = [header for header in slots if not content.follows(check.columns[header], people)]
    keys = [header for header in varying if len(set(zip(people, check.columns[header], strict=True))) == len(people)]
    if not keys:
        return
    item = min(keys, key=lambda header: len(set(check.columns[header])))
    for header in check.by_typed_text([header for header in varying if header != item])[:MOST_CHOICES]:
        sentence = Message(
            "Each row is an answer: “{name}” holds it, and “{item}” names its item.", name=header, item=item
        )
        check.offer(sentence, {header: "response", item: "item"}, items="column")
    if check.alternatives:
        check.offer(Message("Each row is a person, and each column an item."), {}, items="header")


def _is_passage(header: str, cells: Sequence[str]) -> bool:
    """Return whether a text that all rows share is too long, or too often alike, to have been typed by each."""
    words = content.word_count(cells)
    if header_key(header) in ("text", "passage", "lesetext"):
        return len(cells) > 1 and words >= SENTENCE_WORDS
    return len(cells) >= FEW_ROWS and words >= _PASSAGE_WORDS


STEPS = (_ids_of_rows, _questions, _long_table)
