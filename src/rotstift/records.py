"""The values that every layer shares: scales, items, learners, responses and their grades."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import ClassVar, Protocol

from rotstift.errors import InputError
from rotstift.messages import Localised, decimal_sign

MAX_GRADES = 101
MAX_WEIGHT = 1000
# A longer response is kept whole, but no method judges it: it goes to a person.
MAX_AUTOMATIC_CHARACTERS = 2000
# An automatic score with less confidence is worth a look.
DOUBTFUL_BELOW = 0.8
# School marks end here. Their best is the lowest in Germany and Austria, and the highest in Switzerland.
_HIGHEST_MARKS = (5, 6)

Progress = Callable[[int, int], None]  # called with (done, total) during long work
Guide = tuple[tuple[float, str], ...]  # grades, lowest first, each with what earns it

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|[.,]\d+)")
_WHOLE_RANGE = re.compile(r"(-?\d{1,9})\s*(?:-|–|\.\.)\s*(\d{1,9})")


def parse_number(text: str) -> float | None:
    """Return the number in `0.5` or `0,5`, and None for anything else."""
    text = text.strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def format_number(number: float) -> str:
    """Write a number as `1` or `0.5`, never as `1.0`, `1e-05` or `0.30000000000000004`."""
    return f"{round(number, 6) + 0.0:.6f}".rstrip("0").rstrip(".")


@dataclass(frozen=True, slots=True)
class Scale(Localised):
    """The grades that an item allows, lowest first. `lower_is_better` is None where nobody has said so."""

    grades: tuple[float, ...]
    lower_is_better: bool | None = None

    @classmethod
    def of(cls, grades: Iterable[float]) -> "Scale":
        """Return the scale with these grades, which may come in any order."""
        if isinstance(grades, Scale):
            return grades
        ordered = tuple(sorted(set(grades)))
        if not 2 <= len(ordered) <= MAX_GRADES or not all(map(math.isfinite, ordered)):
            raise InputError("A scale needs 2 to {most} different grades, such as 0; 0.5; 1.", most=MAX_GRADES)
        return cls(ordered)

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read `0-4`, `0; 0,5; 1`, `0 | 0.5 | 1`, `0, 0.5, 1` or `0,1,2`. In `6-1`, the best grade is 1."""
        if bounds := _WHOLE_RANGE.fullmatch(text.strip()):
            worst, best = int(bounds[1]), int(bounds[2])
            scale = cls.of(map(float, range(min(worst, best), max(worst, best) + 1)[: MAX_GRADES + 1]))
            return replace(scale, lower_is_better=True) if best < worst else scale
        parts = re.split(r",?[;|\s]+", text.strip())
        grades = [parse_number(part) for part in (parts if len(parts) > 1 else text.split(","))]
        numbers = [grade for grade in grades if grade is not None]
        # In a list divided by commas, grades that repeat or are out of order betray decimal commas: 0,0,5,1 or 0,5,1.
        jumbled = len(parts) == 1 and sorted(numbers) not in (numbers, numbers[::-1])
        if jumbled or len(set(numbers)) < len(grades):
            raise InputError("“{text}” is not a scale. Write it as 0; 0.5; 1 or as 0-4.", text=text[:80])
        return cls.of(numbers)

    @property
    def lowest(self) -> float:
        return self.grades[0]

    @property
    def highest(self) -> float:
        return self.grades[-1]

    @property
    def direction_unclear(self) -> bool:
        """Whether these look like school marks, of which nobody has said which end is the best."""
        return self.lower_is_better is None and self.lowest > 0 and self.highest in _HIGHEST_MARKS

    @property
    def worst(self) -> float | None:
        """The grade of a blank; None while the direction is unclear."""
        return None if self.direction_unclear else self.highest if self.lower_is_better else self.lowest

    def __iter__(self) -> Iterator[float]:
        return iter(self.grades)

    def __len__(self) -> int:
        return len(self.grades)

    def text(self, language: str = "en") -> str:
        return decimal_sign("; ".join(map(format_number, self.grades)), language)


class Kind(StrEnum):
    """The name of a kind of item. project/kinds/ has what each means."""

    SHORT_ANSWER = "short answer"
    IMITATION = "imitation"
    GAP = "gap"
    CLOSED = "closed"


@dataclass(frozen=True, slots=True)
class Target:
    """The structure that an imitation item tests: its `span` in the stimulus, and the forms `accepted` in its place.

    Forms are divided by `|`. `grammatical` tells whether the span is right as it stands. docs/structures.md has more.
    """

    span: str
    accepted: str = ""
    structure: str = ""
    grammatical: bool | None = None

    HEADERS: ClassVar = ("structure", "grammatical", "span", "accepted")

    def cells(self) -> list[str]:
        """Return an export's cells under `HEADERS`. R reads TRUE and FALSE as logical values."""
        return [self.structure, "FALSE" if self.grammatical is False else "TRUE", self.span, self.accepted]


@dataclass(frozen=True, slots=True)
class Item:
    """One question or stimulus. `scale` and `language` are empty where no file or person gave them.

    `found_language` is what its texts suggest, and empty where that is unclear. With `exact_spelling`, answers that
    differ in capitals or punctuation are graded apart.
    """

    id: str
    kind: Kind = Kind.SHORT_ANSWER
    question: str = ""
    references: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    stimulus: str = ""
    scale: Scale | None = None
    language: str = ""
    weight: float = 1.0
    included: bool = True
    found_language: str = ""
    exact_spelling: bool = False
    platform_id: str = ""  # the platform's own id of the question, which outlasts a change of its wording
    maximum: float | None = None  # the most points that the platform gives for it
    place: str = ""  # its number in the platform's reports; a random question has those of all its places, as in `9 10`
    part: str = ""  # of the test
    passage: str = ""  # the text in which it is a gap
    own: Mapping[str, str] = field(default_factory=dict, hash=False)  # its cells in the user's own columns
    span: str = ""  # this and the next three make up `target`
    accepted: str = ""
    structure: str = ""
    grammatical: bool | None = None
    guide: Guide = ()  # the marking guide; it may be given as a mapping

    def __post_init__(self) -> None:
        entries = sorted((float(grade), earns) for grade, earns in dict(self.guide).items())
        object.__setattr__(self, "guide", tuple(entries))

    @property
    def target(self) -> Target | None:
        return Target(self.span, self.accepted, self.structure, self.grammatical) if self.span else None

    def earns(self, grade: float | None) -> str:
        """Return what the marking guide says of a grade, if anything."""
        return next((earns for described, earns in self.guide if described == grade), "")


@dataclass(frozen=True, slots=True)
class Part:
    """A part of the test. `weight` multiplies its items' points, and `minimums` are the subtotals that levels need."""

    name: str
    weight: float = 1.0
    minimums: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Person:
    """A learner. `details` holds what else a gradebook knows them by, under the keys email, idnumber and username.

    Someone who took a pre-test and a post-test is one of these per `occasion`, each made by `on`.
    """

    id: str
    name: str = ""
    details: Mapping[str, str] = field(default_factory=dict)
    own: Mapping[str, str] = field(default_factory=dict)  # their cells in the user's own columns
    occasion: str = ""

    @property
    def student(self) -> str:
        """The id that the files give, which is the same on all occasions."""
        return self.id.removesuffix(f" [{self.occasion}]") if self.occasion else self.id

    def on(self, occasion: str) -> "Person":
        """Return the learner on this occasion, with an id such as `s17 [post]`; for the empty one, with `s17`."""
        return replace(self, id=f"{self.student} [{occasion}]" if occasion else self.student, occasion=occasion)


@dataclass(frozen=True, slots=True)
class Audio:
    """Where a spoken response is: in the `file`, or in `data` if a table held it, in which case `file` only names it.

    `start` and `end` are seconds. `uncut` marks a recording of the whole test, in which it has yet to be found.
    """

    file: str
    start: float = 0.0
    end: float | None = None
    data: bytes | None = field(default=None, repr=False)
    uncut: bool = False


class Transcriber(StrEnum):
    """Who made the text of a spoken response."""

    MACHINE = "machine"
    PERSON = "person"
    NOBODY = "none"  # it has not been heard, so its empty text is no blank


@dataclass(frozen=True, slots=True)
class Response:
    """What one learner wrote for one item. `score` is a person's grade from the file, and `points` the platform's.

    A spoken response has `audio`. Its `text` is then a person's transcript, and empty where there is none.
    """

    student: str
    item: str
    text: str
    question: str = ""
    stimulus: str = ""
    score: float | None = None
    points: float | None = None
    audio: Audio | None = None
    own: Mapping[str, str] = field(default_factory=dict, hash=False)  # its cells in the user's own columns
    transcriber: Transcriber | None = None  # in results, where the text may be the machine's


class Source(StrEnum):
    """Where a grade came from."""

    RATER = "rater"
    GROUP = "confirmed as a group"
    CARRIED = "carried over"
    INFERRED = "inferred"
    AUTOMATIC = "scored automatically"
    PLATFORM = "platform"
    KEY = "key"
    BLANK = "blank"
    UNGRADED = "ungraded"


@dataclass(frozen=True, slots=True)
class Grade:
    """A grade and its origin. `value` is None exactly when the source is UNGRADED.

    `suggested`: inferred on an item that is neither done nor accepted. `disputed`: raters gave different grades.
    `scorer` names the scorer and its version, for an automatic score. A carried grade's `rater` names its sitting.
    """

    value: float | None
    source: Source
    confidence: float | None = None
    rater: str = ""
    comment: str = ""
    suggested: bool = False
    disputed: bool = False
    scorer: str = ""

    @property
    def counted(self) -> float | None:
        """What the grade adds to a total: None for a suggestion, as for no grade."""
        return None if self.suggested else self.value


class Missing(StrEnum):
    """What it means that a learner has no row for an item which others like them have."""

    OPEN = "open"  # nobody has said, so the learner has no total
    BLANK = "blank"
    UNASKED = "unasked"


class Explanation(Protocol):
    """The reasons for the machine's grade of one response, as exports and pages need them."""

    @property
    def headers(self) -> Sequence[str]:
        """The names of its columns in the table for R."""

    def cells(self, grade: float | None) -> Sequence[str | float | None]:
        """Return a cell for each of those columns, for a response that has this grade in the end."""

    def reasons(self, language: str) -> str:
        """Return the reasons as one line."""

    def feedback(self, grade: float | None, language: str) -> list[str]:
        """Return what a learner who got this grade is told."""


@dataclass(frozen=True, slots=True)
class Total:
    """A learner's weighted points. While `ungraded` is above 0, `points` is only the graded part."""

    points: float
    ungraded: int


@dataclass(frozen=True, slots=True)
class Results:
    """Everything that an export needs: `grades[i]` belongs to `responses[i]`.

    `levels` is None without cut scores; otherwise it has the level of each person whose total is complete.
    `provisional` holds those whose level an open check or disagreement could change.
    `missing` has the items whose absence leaves a person without a total, and is None where nobody has looked for such.
    """

    people: Sequence[Person]
    items: Sequence[Item]
    responses: Sequence[Response]
    grades: Sequence[Grade]
    levels: Mapping[str, str] | None = None
    provisional: Set[str] = frozenset()
    missing: Mapping[str, Sequence[str]] | None = None

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(item.part for item in self.items if item.part))

    def totals(self, part: str = "") -> dict[str, Total]:
        """Return the total of each learner who has a response, by their id; with a part, their subtotal in it."""
        weights = {item.id: item.weight for item in self.items if part in ("", item.part)}
        points: dict[str, float] = defaultdict(float)
        ungraded: dict[str, int] = defaultdict(int)
        for response, grade in zip(self.responses, self.grades, strict=True):
            if response.item in weights:
                points[response.student] += weights[response.item] * (grade.counted or 0)
                ungraded[response.student] += grade.counted is None
        for student, items in (self.missing or {}).items():
            ungraded[student] += sum(item in weights for item in items)
        return {student: Total(round(points[student], 6), ungraded[student]) for student in points}
