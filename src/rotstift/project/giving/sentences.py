"""A teacher's list of sentences: reading it, and describing each sentence and the spread of their lengths."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.imitation import Rubric
from rotstift.imitation.text.stimulus import read_stimulus
from rotstift.language import Language
from rotstift.language.lexicon import has_frequency_list
from rotstift.project.giving.design import ListedSentence
from rotstift.tables import Table, read_table
from rotstift.tables.formats.opening import read_text, read_worksheets
from rotstift.tables.reading.roles import LEARNER_ROLES, find_roles

# Twenty German sentences and two for practice, written for Rotstift. They are not validated.
SAMPLE = Path(__file__).with_name("sample_de.txt")
PRACTICE_MARK = "*"
# The most syllables in each group of lengths but the last. The paper's sentences have 8 to 24.
LENGTH_GROUPS = (11, 15, 19)
# Fewer than about three in a million words.
_RARE_BELOW_ZIPF = 3.5
_NUMBERING = re.compile(r"^\d{1,3}(?:[.)]?\t|\)\s)\s*")
_ORDINAL = re.compile(r"(\d{1,3})\.\s+")
_PRACTICE_COLUMN = "practi[cs]e|übung(ssatz)?|uebung|training"
_AUDIO_COLUMN = "(stimulus)?(audio|recording|aufnahme|sound)(file(name)?|path|datei)?"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_ROWS = 3
# In a sentence, a space follows each comma and semicolon, unless it is within a number.
_CELL_BORDER = re.compile(r"\t|[,;](?!\s)(?!(?<=\d,)\d)")
_NO = ("", "0", "no", "nein", "false", "falsch", "n", "-")


def parse_sentences(lines: Iterable[str]) -> tuple[ListedSentence, ...]:
    """Read a sentence from each line. A line that begins with `*` is for practice; a list's numbers are dropped."""
    filled = [line.strip() for line in lines if line.strip(f" \t\r\n{PRACTICE_MARK}")]
    texts = [_NUMBERING.sub("", line.lstrip(f"{PRACTICE_MARK} ")) for line in filled]
    practice = [line.startswith(PRACTICE_MARK) for line in filled]
    # A single “3. Oktober …” is no numbering.
    counted = [text for text, own in zip(texts, practice, strict=True) if not own]
    if len(counted) > 1 and all(map(_ORDINAL.match, counted)):
        texts = [text[found.end() :] if (found := _ORDINAL.match(text)) else text for text in texts]
    return _numbered(ListedSentence("", text, own) for text, own in zip(texts, practice, strict=True))


def as_lines(sentences: Iterable[ListedSentence]) -> str:
    """Write sentences as `parse_sentences` reads them."""
    return "\n".join(f"{PRACTICE_MARK} {text}" if practice else text for _, text, practice in sentences)


def read_sentences(path: FilePath) -> tuple[ListedSentence, ...]:
    """Read a text file with a sentence on each line, or a table with a column `stimulus` or `sentence`.

    A table may also have the columns `item` and `practice`.
    """
    found = _read(Path(path))
    return _from_table(found) if isinstance(found, Table) else found


def read_recordings(path: FilePath) -> dict[str, Path]:
    """Return the files in a table's column `audio`, by their sentences' texts. They are looked for from its folder."""
    found = _read(Path(path))
    if not isinstance(found, Table) or found.roles().keys() & set(LEARNER_ROLES):  # those are the learners' recordings
        return {}
    rows = zip(found.cells(found.roles().get("stimulus")), found.matching(_AUDIO_COLUMN), strict=True)
    return {
        _tidy(text.lstrip(PRACTICE_MARK)): Path(path).parent / PureWindowsPath(name).as_posix()
        for text, name in rows
        if name and text.strip()
    }


def _read(path: Path) -> Table | tuple[ListedSentence, ...]:
    if path.suffix.lower() in _WORKBOOKS:
        rows = read_worksheets(path)[0].rows
    else:
        rows = [(_unquoted(line),) for line in read_text(path).splitlines() if line.strip()]
    for at, row in enumerate(rows[:_HEADER_ROWS]):
        header = [cell.strip('" ') for cell in re.split(r"[\t,;]", ",".join(row))]
        if "stimulus" in find_roles(header) and not header[-1].endswith((".", "?", "!")):
            if len(header) > 1:
                return read_table(path)
            return parse_sentences(" ".join(row) for row in rows[at + 1 :])
    if rows and all(sum(map(bool, row)) > 1 or _CELL_BORDER.search(_NUMBERING.sub("", row[0])) for row in rows):
        raise InputError("{file} has several columns. Call the one with the sentences “stimulus”.", file=path.name)
    return parse_sentences(" ".join(row) for row in rows)


def _unquoted(line: str) -> str:
    """Drop the quotation marks that a spreadsheet puts around a cell with a comma."""
    return line[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', line) else line


def _from_table(table: Table) -> tuple[ListedSentence, ...]:
    roles = table.roles()
    columns = table.cells(roles.get("item")), table.cells(roles.get("stimulus")), table.matching(_PRACTICE_COLUMN)
    # A file of responses names each sentence many times.
    rows = dict.fromkeys(zip(*columns, strict=True))
    return _numbered(
        ListedSentence(
            item.strip(), text.lstrip(PRACTICE_MARK), flag.lower() not in _NO or text.startswith(PRACTICE_MARK)
        )
        for item, text, flag in rows
        if text.strip()
    )


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _numbered(sentences: Iterable[ListedSentence]) -> tuple[ListedSentence, ...]:
    """Tidy the sentences, put those for practice first, and number those that have no id."""
    tidy = [own._replace(text=_tidy(own.text)) for own in sentences]
    counted = [own for own in tidy if not own.practice]
    taken = {own.id for own in counted}
    free = (number for number in map(str, count(1)) if number not in taken)
    practice = (own._replace(id=str(at)) for at, own in enumerate((own for own in tidy if own.practice), 1))
    return (*practice, *(own._replace(id=own.id or next(free)) for own in counted))


class SentenceProfile(NamedTuple):
    """What makes a sentence hard to repeat. `rare` is None for a language without a list of frequencies."""

    sentence: ListedSentence
    words: int
    syllables: int
    long: bool  # as the rubric counts it
    rare: Sequence[str] | None


def profile(sentence: ListedSentence, rubric: Rubric, language: str) -> SentenceProfile:
    stimulus = read_stimulus(sentence.text, rubric, language)
    words = [word.text for word in stimulus.words]
    rare = [word for word in words if _is_rare(word, stimulus.language)] if has_frequency_list(language) else None
    is_long = stimulus.syllables > rubric.loss.short_syllables
    return SentenceProfile(sentence, len(words), stimulus.syllables, is_long, rare)


def _is_rare(word: str, language: Language) -> bool:
    forms = (word, *language.lemmas(word))
    return word[0].isalpha() and max(language.zipf(form.lower()) for form in forms) < _RARE_BELOW_ZIPF


class LengthSpread(NamedTuple):
    """How many of the sentences that count fall into each group of lengths."""

    counts: Sequence[int]

    @classmethod
    def of(cls, profiles: Iterable[SentenceProfile]) -> "LengthSpread":
        found = Counter(bisect_left(LENGTH_GROUPS, own.syllables) for own in profiles if not own.sentence.practice)
        return cls([found[group] for group in range(len(LENGTH_GROUPS) + 1)])

    @property
    def even(self) -> bool:
        """Whether every group has a sentence, and none has more than half."""
        return min(self.counts) > 0 and 2 * max(self.counts) <= sum(self.counts)
