"""Finding the attempt that counts in a transcript. The rest is blanked, so every word keeps its place."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import regex
from rapidfuzz.distance import LCSseq

from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.signs import response_words
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import Familiarity
from rotstift.language.lexicon import has_lemma_list
from rotstift.language.segmenting import has_loose_spacing, is_unspaced

PAUSE = "…"
_BROKEN_OFF = regex.compile(r"(?<![\p{L}\p{M}])[\p{L}\p{M}'’]+[-‐‑–—](?![\p{L}\p{N}])")
_UNINTELLIGIBLE_END = regex.compile(r"(?<=\p{L})x{3,}(?!\p{L})", regex.IGNORECASE)
_CHAT_CODE = regex.compile(r"(?<!\S)&[-+=~]?\w+")
_HELD = re.compile(r"(.)\1+")
_PAUSE_SIGN = "[…,;/–—.?!，、。；？！،-]"
_HESITATION = re.compile(_PAUSE_SIGN)
_WIDE_BRACKETS = str.maketrans("（）［］【】＜＞｛｝", "()[][]<>{}")
# A sound of hesitation that is this frequent in a language is one of its words, as Dutch `er`.
_WORD_ZIPF = 5.5
_STRESS_MARKS = dict.fromkeys(map(ord, "\u0300\u0301"))
_SAME_WORD = SLIPS | {Relation.FORM, Relation.MALFORMED}
# Nobody starts one sentence more often; the limits keep the search short on other input.
_MOST_REPAIRS = 12
_MOST_WORDS = 150
_MOST_STRETCHES = 1000


def final_attempt(transcript: str, stimulus: Stimulus) -> str:
    """Return the transcript, as long as before, without notes, hesitations and abandoned starts."""
    rules = stimulus.rubric.meaning
    text = transcript.translate(_WIDE_BRACKETS)
    # In a stimulus that compares numbers, < and > are spoken.
    brackets = tuple(pair for pair in rules.brackets if stimulus.signs.isdisjoint(pair))
    for pattern in (*_bracketed(brackets), _UNINTELLIGIBLE_END, _CHAT_CODE):
        # Inner brackets go first, and lay bare the outer ones.
        count = 1
        while count:
            text, count = pattern.subn(lambda found: PAUSE.ljust(len(found[0])), text)
    text = _BROKEN_OFF.sub(lambda found: _unless_whole(found, stimulus), text)
    if fillers := _own_fillers(stimulus):
        text = fillers.sub(lambda found: PAUSE.ljust(len(found[0])), text)
    # An accent is the transcriber's doing, not the speaker's.
    by_sound = {unstressed(key): key for key in stimulus.keys}
    words, as_read = response_words(text, stimulus), text
    for word in words:
        if _is_filler(word.key, stimulus):
            text = _overwrite(text, word, PAUSE)
        elif (
            word.key not in stimulus.known and unstressed(word.key) in by_sound and accents_unheard(word.key, stimulus)
        ):
            text = _overwrite(text, word, by_sound[unstressed(word.key)])
    if text != as_read:
        words = response_words(text, stimulus)
    kept = set(_without_repairs(words, stimulus) if rules.repairs else words)
    for word in words:
        if word not in kept:
            text = _overwrite(text, word, "")
    return text


def _bracketed(pairs: tuple[str, ...]) -> list["regex.Pattern[str]"]:
    signs = [tuple(map(re.escape, pair)) for pair in pairs]
    return [regex.compile(f"{opening}[^{opening}{closing}]*{closing}") for opening, closing in signs]


def _unless_whole(found: "regex.Match[str]", stimulus: Stimulus) -> str:
    """Blank a broken-off word. After a whole word of the stimulus, the dash marks only a pause."""
    word: str = found[0][:-1]
    whole = word.lower() in stimulus.known or has_loose_spacing(word)
    return word + PAUSE if whole else PAUSE.ljust(len(word) + 1)


def _overwrite(text: str, word: Word, new: str) -> str:
    """Write over a word, if the new text fits into its place."""
    start, end = word.span
    return text[:start] + new.ljust(end - start) + text[end:] if len(new) <= end - start else text


def _is_filler(key: str, stimulus: Stimulus) -> bool:
    if key in stimulus.known or key in stimulus.language.listed:
        return False
    if _HELD.sub(r"\1", key) not in stimulus.rubric.meaning.fillers:
        return False
    return stimulus.language.zipf(key) < _WORD_ZIPF


@lru_cache(maxsize=64)
def _own_fillers(stimulus: Stimulus) -> "regex.Pattern[str] | None":
    """Return a pattern for those of the language's own fillers that the stimulus lacks, held for any length."""
    language, patterns = stimulus.language, []
    for fillers, after in ((language.fillers, ""), (language.fillers_before_pause, rf"(?=\s*{_PAUSE_SIGN})")):
        for filler in sorted(fillers, key=len, reverse=True):
            held = "".join(f"{regex.escape(letter)}+" for letter in filler)
            if is_unspaced(filler):
                patterns += [] if filler in "".join(stimulus.keys) else [f"{held}[ー〜]*{after}"]
            elif filler not in stimulus.known:
                patterns.append(rf"(?<![\w'’]){held}(?![\w'’]){after}")
    return regex.compile("|".join(patterns), regex.IGNORECASE) if patterns else None


def accents_unheard(key: str, stimulus: Stimulus) -> bool:
    """Tell whether a word's accents may be the transcriber's doing. In French, `mange` and `mangé` sound different."""
    language = stimulus.language
    # An accent may be all that shows a target structure.
    if stimulus.rubric.method != "structure" and (not language.accents_heard or key in language.listed):
        return True
    return has_lemma_list(language.code) and language.look_up(key).familiarity is Familiarity.UNKNOWN


def unstressed(key: str) -> str:
    """Return the word without its acute and grave accents."""
    return key if key.isascii() else unicodedata.normalize("NFD", key).translate(_STRESS_MARKS)


def _without_repairs(words: list[Word], stimulus: Stimulus) -> list[Word]:
    """Drop the stretches that were said again, as long as no less of the stimulus is covered."""
    if len(words) > _MOST_WORDS or [word.key for word in words] == stimulus.keys:
        return words
    own = [_family(key, stimulus) for key in stimulus.keys]
    for _ in range(_MOST_REPAIRS):
        families = [_family(word.key, stimulus) for word in words]
        covered = LCSseq.similarity(families, own)
        for start, end in islice(_abandoned(words, families, stimulus), _MOST_STRETCHES):
            if LCSseq.similarity(families[:start] + families[end:], own) >= covered:
                words = words[:start] + words[end:]
                break
        else:
            break
    return words


def _abandoned(words: Sequence[Word], families: Sequence[str], stimulus: Stimulus) -> Iterator[tuple[int, int]]:
    """Yield stretches that may have been said twice. The earlier comes first, so that the later attempt counts."""
    later = []
    for again in range(1, len(words)):
        paused = _HESITATION.search(words[again].before) is not None
        for start in range(again - 1, -1, -1):
            adjacent = start == again - 1
            fragment = adjacent and paused and words[again].key.startswith(words[start].key)
            if families[start] != families[again] and not fragment:
                continue
            run = 1
            longest = min(again - start, len(words) - again)
            while run < longest and families[start + run] == families[again + run]:
                run += 1
            # Two forms of a small word may both be meant, as in "yo me".
            doubled = words[start].key == words[again].key or words[again].key not in stimulus.language.listed
            if paused or run > 1 or (adjacent and doubled):
                yield start, again
                if run > 1 or again + run == len(words):
                    later.append((again, again + run))
    yield from later


def _family(key: str, stimulus: Stimulus) -> str:
    """Return one name for a word of the stimulus and for all its forms and mispronunciations."""
    matches = stimulus.read(key).matches
    same = [stimulus.keys[index] for index, match in matches.items() if match.relation in _SAME_WORD]
    return min(same, default=key)
