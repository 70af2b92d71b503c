"""Cloze questions, whose gaps share a cell and a mark: each gap becomes an item."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from rotstift.messages import Message
from rotstift.records import Item, Kind
from rotstift.tables.reading.draft import Draft, ResponseColumns
from rotstift.tables.reading.gap_marks import Filled, divide_marks
from rotstift.tables.summary import MAX_QUOTED

BLANK = "_____"

_FIRST_LABEL = re.compile(r"([^\W\d]+) 1( ?:)(?= |$)")
_SLOT = re.compile(r"_{5,}|\{[^{}]*;[^{}]*\}")  # a text box, or the options of a drop-down
_UNDERSCORES = re.compile(r"_{3,}")
_SENTENCE_END = re.compile(r"[.!?。！？][\"“”»«’']?\s+(?=[^a-zäöü])")
_CONTEXT = 120  # characters on each side of a gap, at most
_LONGEST_ID, _CUT_ID = 34, 24  # characters
_UNKNOWN = "…"


def gap_texts(cell: str) -> Filled:
    """Return the texts in `part 1: a; part 2: b`, in any language, or nothing for another cell.

    Semicolons are not escaped, so only the next label ends a text.
    """
    if not (first := _FIRST_LABEL.match(cell)):
        return ()
    texts, rest = [], cell[first.end() :]
    for number in count(2):
        text, label, rest = rest.partition(f"; {first[1]} {number}{first[2]}")
        texts.append(text.strip())
        if not label:
            break
    return tuple(texts)


def gap_id(question: str, number: int | str) -> str:
    """Return a gap's id, short enough for its number to show in lists."""
    if len(question) > _LONGEST_ID:
        question = f"{question[:_CUT_ID]}… {zlib.crc32(question.encode('utf-8')):08x}"
    return f"{question} [{number}]"


def split_gaps(responses: ResponseColumns, draft: Draft) -> list[ResponseColumns]:
    """Put each Cloze question's gaps in its place in the draft, and return the responses for the first gap, and so on.

    A question with other cells stays as it is, in the first column.
    """
    rows, size = defaultdict(list), len(responses.items)
    for at, name in enumerate(responses.items):
        rows[name].append(at)
    rows.pop("", None)
    items, texts, points = [list(responses.items)], [list(responses.texts)], [list(responses.points)]
    for name, own in rows.items():
        question, attempts = draft.items[name], [gap_texts(responses.texts[at]) for at in own]
        width = max(map(len, (*attempts, *map(gap_texts, question.references))))
        if not width or any(responses.texts[at] and not filled for at, filled in zip(own, attempts, strict=True)):
            continue
        attempts = [filled or ("",) * width for filled in attempts]
        gaps = _gap_items(question, width)
        # Random questions that the file does not tell apart may differ in their number of gaps.
        marks = [
            responses.points[at] if len(filled) == width else None for at, filled in zip(own, attempts, strict=True)
        ]
        divided: Sequence[Sequence[float | None]] = [[None] * width] * len(own)
        if question.maximum:
            gaps, divided = marked_gaps(gaps, attempts, marks, question.maximum)
            draft.notes += undivided(name, marks, divided)
        while len(items) < width:
            items.append([""] * size)
            texts.append([""] * size)
            points.append([None] * size)
        for at, filled, earned in zip(own, attempts, divided, strict=True):
            for gap, text in enumerate(filled):
                items[gap][at], texts[gap][at], points[gap][at] = gaps[gap].id, text, earned[gap]
        del draft.items[name]
        draft.gaps[name] = [gap.id for gap in gaps]
        for gap_item in gaps:
            known = draft.items.get(gap_item.id, gap_item)
            keys = tuple(dict.fromkeys((*known.references, *gap_item.references)))
            draft.items[known.id] = replace(known if known.maximum else gap_item, references=keys)
    scores = [responses.scores] * len(items)
    if draft.gaps.keys() & rows.keys():  # a score for the whole question is none for a gap
        scores = [[None if name in draft.gaps else one for name, one in zip(responses.items, scores[0], strict=True)]]
        scores *= len(items)
        draft.score_rows = {key: place for key, place in draft.score_rows.items() if key[0] in draft.items}
    return list(map(ResponseColumns, items, texts, scores, points, [responses.own] * len(items)))


def undivided(question: str, marks: Sequence[float | None], points: Sequence[Sequence[float | None]]) -> list[Message]:
    """Tell the user if some marks do not show which gaps earned them."""
    attempts = sum(mark is not None and None in own for mark, own in zip(marks, points, strict=True))
    if not attempts:
        return []
    return [
        Message(
            "Attempts whose mark for “{item}” does not show which gaps were right: {count}. "
            "Their open gaps go by the key and the rater.",
            item=question[:MAX_QUOTED],
            count=attempts,
        )
    ]


def _gap_items(question: Item, gaps: int) -> list[Item]:
    """Return an item for each gap of a question, with its sentence and the key that the question shows."""
    shown = gap_texts(question.references[0]) if question.references else ()
    keys = shown if len(shown) == gaps else ("",) * gaps
    pieces = [_UNDERSCORES.sub(_UNKNOWN, piece) for piece in _SLOT.split(question.question)]
    return [
        replace(
            question,
            id=gap_id(question.id, gap + 1),
            kind=Kind.GAP,
            question=_sentence(pieces, keys, gap) if len(pieces) == gaps + 1 else "",
            references=(key,) if key else (),
            passage=question.question or question.id,
            maximum=None,
        )
        for gap, key in enumerate(keys)
    ]


def _sentence(pieces: Sequence[str], keys: Sequence[str], gap: int) -> str:
    """Return the sentence around one gap, with the other gaps filled."""
    filled = [key or _UNKNOWN for key in keys]
    before = "".join(piece + key for piece, key in zip(pieces[:gap], filled, strict=False)) + pieces[gap]
    after = pieces[gap + 1] + "".join(map(str.__add__, filled[gap + 1 :], pieces[gap + 2 :]))
    before = _SENTENCE_END.split(before + BLANK)[-1]
    after = after[: end.end()] if (end := _SENTENCE_END.search(after)) else after
    if len(before) > _CONTEXT:
        before = f"{_UNKNOWN} {before[-_CONTEXT:].split(' ', 1)[-1]}"
    if len(after) > _CONTEXT:
        after = f"{after[:_CONTEXT].rsplit(' ', 1)[0]} {_UNKNOWN}"
    return (before + after).strip()


def marked_gaps(
    gaps: Sequence[Item], attempts: Sequence[Filled], marks: Sequence[float | None], maximum: float
) -> tuple[list[Item], Sequence[Sequence[float | None]]]:
    """Return a question's gaps with the keys and weights that its marks show, and their points in each attempt."""
    maxima, keys, points = divide_marks(attempts, marks, maximum, [gap.references for gap in gaps])
    items = zip(gaps, maxima, keys, strict=True)
    return [replace(gap, maximum=most, weight=most, references=key) for gap, most, key in items], points
