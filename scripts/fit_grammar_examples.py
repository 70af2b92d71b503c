"""Labelled changes to correct sentences: real ones from the corpora, and model-written ones."""

import csv
import difflib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from rotstift.language import Language, WordClass, get_language
from rotstift.language.entries import STRUCTURAL, VERBS
from rotstift.language.spelling import without_accents

Words = tuple[str, ...]
GERMAN = get_language("de")
# WRONG is either of the two errors: a real-word slip may break the grammar or only the sense.
FINE, UNGRAMMATICAL, SENSELESS, WRONG = "fine", "ungrammatical", "senseless", "wrong"
_MARKS = {"+": FINE, "-": UNGRAMMATICAL, "?": SENSELESS}
_OPEN_TAGS = ("NN", "NE", "ADJ", "ADV", "CARD", "FM")
# The label of a learner's edit, from the right words and the learner's; None if it need not be an error.
Labeller = Callable[[Words, Words], str | None]


class Example(NamedTuple):
    """A correct sentence, its changed form and the label of that. `origin` names the corpus or rule that made it."""

    stimulus: Words
    changed: Words
    label: str
    origin: str


def tokens(sentence: str) -> Words:
    return tuple(regex.findall(r"\w+(?:[-']\w+)*|[^\s¿¡]", sentence))


def rewritten(words: Words, rewrite: Mapping[int, str]) -> Words:
    """Return a sentence with other words, or none, in some places."""
    first, *rest = " ".join(rewrite.get(index, word) for index, word in enumerate(words)).split()
    return (first[0].upper() + first[1:], *rest)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_plain(words: Words, longest: int) -> bool:
    """Tell whether this is one sentence, without quotation marks, brackets or figures."""
    inner = all(word.replace("'", "").isalpha() or word == "," for word in words[:-1])
    return 5 <= len(words) <= longest and inner and words[-1] in ".?!"


def written_examples(code: str) -> Iterator[Example]:
    stimulus: Words = ()
    for line in (
        (Path(__file__).parent / "data" / f"grammar_changes_{code}.txt").read_text(encoding="utf-8").splitlines()
    ):
        if line[:1] in _MARKS:
            for change in line[1:].split("|"):
                yield Example(stimulus, _apply(stimulus, change), _MARKS[line[0]], "written")
        elif line and not line.startswith("#"):
            stimulus = tuple(line.split())


def _apply(stimulus: Words, change: str) -> Words:
    text = f" {' '.join(stimulus)} "
    for part in change.split("&"):
        old, new = (f" {side.strip()} " for side in part.split(">"))
        if old not in text:
            raise ValueError(f"{old!r} is not in {text!r}")
        text = text.replace(old, new, 1)
    first, *rest = text.split()
    return (first[0].upper() + first[1:], *rest)


def learner_errors(
    source: Words, target: Words, label_of: Labeller, is_verb: Callable[[str], bool]
) -> Iterator[Example]:
    """Yield the corrected sentence with each one of the learner's errors put back."""
    opcodes = difflib.SequenceMatcher(None, target, source, autojunk=False).get_opcodes()
    edits = [(start, end, source[a:b]) for tag, start, end, a, b in opcodes if tag != "equal"]
    edits = [edit for edit in edits if any(map(str.isalpha, target[edit[0] : edit[1]] + edit[2]))]
    moves = [pair for pair in combinations(edits, 2) if _is_move(target, *pair)]
    for first, second in moves:
        moved = target[: first[0]] + first[2] + target[first[1] : second[0]] + second[2] + target[second[1] :]
        if any(map(is_verb, first[2] + second[2])):
            yield Example(target, moved, UNGRAMMATICAL, "learner order")
    for start, end, new in edits:
        label = label_of(target[start:end], new)
        if label and not any((start, end, new) in move for move in moves):
            yield Example(target, target[:start] + new + target[end:], label, "learner")


def _is_move(target: Words, first: tuple[int, int, Words], second: tuple[int, int, Words]) -> bool:
    removed = target[first[0] : first[1]] + target[second[0] : second[1]]
    return sorted(removed) == sorted(first[2] + second[2])


def label_by_tags(tags: dict[str, str], old: Words, new: Words) -> str | None:
    """Return a German error's label; None for spelling, and for corrections that may be a matter of style."""
    if max(len(old), len(new)) > 3 or "".join(old).casefold() == "".join(new).casefold():
        return None
    if not all(word.isalpha() and (word in tags or GERMAN.is_word(word)) for word in old + new):
        return None
    if len(old) == len(new) and all(_same_word(*pair) for pair in zip(old, new, strict=True)):
        return UNGRAMMATICAL
    if len(old) == len(new) == 1 and Levenshtein.distance(old[0], new[0]) <= 1 + (len(old[0]) > 5):
        return WRONG
    if any(tags.get(word, "NN").startswith(_OPEN_TAGS) for word in old + new):
        return None
    if old and new and any(tags[word].startswith("VV") for word in old + new):
        return None
    return UNGRAMMATICAL


def label_by_lists(language: Language, old: Words, new: Words) -> str | None:
    """Return the label of an error in one word's form or in a small word; None for all that may be right alone."""
    if max(len(old), len(new)) > 2 or not all(word.isalpha() and language.is_word(word) for word in old + new):
        return None
    if without_accents("".join(old).lower()) == without_accents("".join(new).lower()):
        return None
    entries = [language.look_up(word.lower()) for word in old + new]
    classes = {entry.classes[0] for entry in entries}
    if len(old) == len(new) == 1:
        word_class = entries[0].classes[0]
        # Which tense or which determiner is right depends on the essay around the sentence.
        if language.cells(entries[0], word_class) & language.cells(entries[1], word_class):
            return None
        if not entries[0].families.isdisjoint(entries[1].families):
            return UNGRAMMATICAL
    small = STRUCTURAL - {WordClass.PRONOUN, WordClass.CONJUNCTION} - (VERBS if old and new else set())
    return UNGRAMMATICAL if classes <= small else None


def _same_word(old: str, new: str) -> bool:
    return old.lower() != new.lower() and bool(set(GERMAN.lemmas(old)) & set(GERMAN.lemmas(new)))


def natural_variants(sentences: list[Words]) -> Iterator[Example]:
    """Yield pairs of correct sentences that happen to differ in one place."""
    frames = defaultdict(list)
    for words in sentences:
        for start in range(len(words)):
            for end in range(start, min(start + 3, len(words))):
                if len(words) - (end - start) >= 5:
                    frames[words[:start], words[end:]].append(words)
    pairs = {pair for group in frames.values() for pair in pairwise(group) if pair[0] != pair[1]}
    for first, second in sorted(pairs):
        yield Example(first, second, FINE, "natural")
