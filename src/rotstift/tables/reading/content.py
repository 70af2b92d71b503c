"""What the cells of a column look like, whatever its header says."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import median

from rapidfuzz import fuzz

from rotstift.tables.reading.recorded import Recorded

GAP = re.compile(r"__|(?<!\S)_(?!\S)|\[\s*(\.\.\.|…)?\s*]| (\.\.\.|…)")
MEDIA_FILE = re.compile(r"[^\n]+\.(mp3|wav|ogg|m4a|flac|mp4|webm|png|jpe?g|gif|svg|bmp)", re.IGNORECASE)
TIMESTAMP = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}[ T,]+\d\d?:\d\d\b(?<!00:00).{0,20}")
ADDRESS = re.compile(r"[^@\s]+@[^@\s.]+\.\w[^@\s]*")
# At least this share of imitations resemble their stimulus, even among beginners.
ECHOING = 0.4

_MOST = 0.8
_SAMPLED = 200
_LIKENESS = 55  # in percent; unrelated sentences of one language reach about 40
_LONGEST_COMPARED = 500
_LETTER = re.compile(r"[^\W\d_]")
_LETTERS = re.compile(r"[^\W\d_]{2}|[^\W\x00-\u052f]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")  # scripts without spaces
_MACHINE_MADE = re.compile(r"[\[{<]|https?:|Mozilla/|\S*[\d_/]\S*$|.{0,30}\d:\d\d|(?i:true|false|null|none|nan?)$")
_DATE = re.compile(r"(?:\d\d?[./-] ?(?:\d\d?[./-]|\w{3,9}) ?(\d{4})|(\d{4})-\d\d-\d\d)( 00:00(:00)?)?")
_STREET = re.compile(r"(?i)(stra(ss|ß)e|str\.|weg|platz|gasse|allee) \d|^\d+ .* (street|st|road|rd|avenue|ave|lane)\b")
_NAME_PARTICLES = frozenset({"von", "van", "de", "del", "da", "di", "al", "el", "bin"})
_ARTICLES = frozenset({"der", "die", "das", "ein", "eine", "the", "a", "an", "in", "im", "am", "la", "le", "nach"})
_NAME_WORDS = range(2, 5)
_FEWEST_DISTINCT = 3


def sampled(cells: Sequence[str]) -> list[str]:
    """Return the filled cells among some that are spread over the column."""
    return [text for cell in cells[:: len(cells) // _SAMPLED + 1] if (text := cell.strip())]


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Return whether the column holds something, and most of that passes the test."""
    filled = sampled(cells)
    return bool(filled) and sum(bool(test(cell[:_LONGEST_COMPARED])) for cell in filled) >= _MOST * len(filled)


def is_worded(cell: str) -> bool:
    return bool(_LETTER.search(cell))


def is_word(cell: str) -> bool:
    """Return whether a cell has letters in a row, and is not a code or a placeholder."""
    return bool(_LETTERS.search(cell)) and not _MACHINE_MADE.match(cell) and not ADDRESS.fullmatch(cell)


def is_code(cell: str) -> bool:
    """Return whether a cell is a number or a label such as `S01`."""
    return bool(re.fullmatch(r"[A-Za-z_.-]*\d[A-Za-z\d_.,-]*", cell))


def word_count(cells: Sequence[str]) -> float:
    """Return the usual number of words in a filled cell. In a script without spaces, two characters count as one."""
    counts = [len(cell.split()) + len(_UNSPACED.findall(cell)) // 2 for cell in sampled(cells)]
    return median(counts) if counts else 0


def typed_text(cells: Iterable[str]) -> int:
    """Return how many characters the distinct cells have that a person may have typed."""
    return sum(
        len(cell)
        for cell in set(cells)
        if _LETTER.search(cell) and not _MACHINE_MADE.match(cell) and not MEDIA_FILE.fullmatch(cell[-_SAMPLED:])
    )


def follows(cells: Sequence[str], keys: Sequence[Hashable]) -> bool:
    """Return whether keys recur, and each has the same cell wherever it stands."""
    return len(set(zip(keys, cells, strict=True))) == len(set(keys)) < len(keys)


def resemblance(stimuli: Sequence[str], responses: Sequence[str]) -> tuple[float, int]:
    """Return the share of the responses that resemble their stimulus, and how many were compared."""
    step = len(stimuli) // _SAMPLED + 1
    pairs = [pair for pair in zip(stimuli[::step], responses[::step], strict=True) if all(map(str.strip, pair))]
    # A recording may be of any sentence, though not of a prompt that is the same throughout.
    varied = len({stimulus for stimulus, _ in pairs}) > 1
    alike = sum(
        varied if isinstance(pair[1], Recorded) else _resembles(*(text[:_LONGEST_COMPARED].lower() for text in pair))
        for pair in pairs
    )
    return alike / max(len(pairs), 1), len(pairs)


def _resembles(stimulus: str, response: str) -> bool:
    """Return whether a response is like the whole stimulus, or is a piece of it, as a beginner's is."""
    return fuzz.ratio(stimulus, response) >= _LIKENESS or (" " in response.strip() and response in stimulus)


def personal_role(cells: Sequence[str], fewest: int = _FEWEST_DISTINCT) -> str:
    """Return `email` or `name` for a column of those, `ignore` for birth dates and streets, and else an empty text.

    Answers agree with each other, and such details do not. It takes `fewest` rows to tell.
    """
    filled = sampled(cells)
    if len(set(filled)) < max(_MOST * len(filled), 2):
        return ""
    if mostly(ADDRESS.fullmatch, filled):
        return "email"
    words = " ".join(filled).lower().replace(",", " ").split()
    if len(filled) < fewest:
        return ""
    if mostly(_DATE.fullmatch, filled):
        return "ignore"
    if len(set(words)) < len(words) / 2:
        return ""
    return "ignore" if mostly(_STREET.search, filled) else "name" if mostly(_is_name, filled) else ""


def _is_name(cell: str) -> bool:
    words = [word for word in cell.replace(",", " ").split() if word not in _NAME_PARTICLES]
    capitalised = all(word[0].isupper() and re.sub("[-'’]", "", word).isalpha() for word in words)
    return len(words) in _NAME_WORDS and capitalised and words[0].lower() not in _ARTICLES
