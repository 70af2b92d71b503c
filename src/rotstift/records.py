"""The values that every layer shares: scales, items, people, responses and their grades."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from rotstift.errors import InputError
from rotstift.messages import Localised, decimal_sign

MAX_GRADES = 101
# A longer response is kept whole, but no method judges it: it goes to a person.
MAX_AUTOMATIC_CHARACTERS = 2000
# An automatic score with less confidence is worth a look.
DOUBTFUL_BELOW = 0.8

Progress = Callable[[int, int], None]  # called with (done, total) during long work

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|[.,]\d+)")
_WHOLE_RANGE = re.compile(r"(-?\d{1,9})\s*(?:-|–|\.\.)\s*(\d{1,9})")


def parse_number(text: str) -> float | None:
    """The number in `0.5` or `0,5`; None for anything else."""
    text = text.strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def format_number(number: float) -> str:
    """`1` and `0.5`, never `1.0`, `1e-05` or `0.30000000000000004`."""
    return f"{round(number, 6) + 0.0:.6f}".rstrip("0").rstrip(".")


@dataclass(frozen=True, slots=True)
class Scale(Localised):
    """The grades that an item allows, lowest first."""

    grades: tuple[float, ...]

    @classmethod
    def of(cls, grades: Iterable[float]) -> "Scale":
        ordered = tuple(sorted(set(grades)))
        if not 2 <= len(ordered) <= MAX_GRADES or not all(map(math.isfinite, ordered)):
            raise InputError("A scale needs 2 to {most} different grades, such as 0; 0.5; 1.", most=MAX_GRADES)
        return cls(ordered)

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read `0-4`, `0; 0,5; 1`, `0 | 0.5 | 1`, `0, 0.5, 1` or `0,1,2`."""
        if bounds := _WHOLE_RANGE.fullmatch(text.strip()):
            return cls.of(map(float, range(int(bounds[1]), int(bounds[2]) + 1)[: MAX_GRADES + 1]))
        parts = re.split(r",?[;|\s]+", text.strip())
        grades = [parse_number(part) for part in (parts if len(parts) > 1 else text.split(","))]
        numbers = [grade for grade in grades if grade is not None]
        # A repeated grade betrays decimal commas in a list divided by commas: 0,0,5,1.
        if len(set(numbers)) < len(grades):
            raise InputError("“{text}” is not a scale. Write it as 0; 0.5; 1 or as 0-4.", text=text[:80])
        return cls.of(numbers)

    @property
    def lowest(self) -> float:
        return self.grades[0]

    @property
    def highest(self) -> float:
        return self.grades[-1]

    def __iter__(self) -> Iterator[float]:
        return iter(self.grades)

    def __len__(self) -> int:
        return len(self.grades)

    def text(self, language: str = "en") -> str:
        return decimal_sign("; ".join(map(format_number, self.grades)), language)


class Kind(StrEnum):
    SHORT_ANSWER = "short answer"
    IMITATION = "imitation"


@dataclass(frozen=True, slots=True)
class Item:
    """One question or stimulus. `scale` and `language` are empty where no file gave them."""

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


@dataclass(frozen=True, slots=True)
class Person:
    """`details` holds what else identifies them to a gradebook, under the keys email, idnumber and username."""

    id: str
    name: str = ""
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Response:
    """What one person wrote for one item. `score` is the file's own grade, where it has one."""

    student: str
    item: str
    text: str
    question: str = ""
    stimulus: str = ""
    score: float | None = None


class Source(StrEnum):
    """Where a grade came from."""

    RATER = "rater"
    GROUP = "confirmed as a group"
    INFERRED = "inferred"
    AUTOMATIC = "scored automatically"
    BLANK = "blank"
    UNGRADED = "ungraded"


@dataclass(frozen=True, slots=True)
class Grade:
    """A grade and its origin. `value` is None exactly when the source is UNGRADED."""

    value: float | None
    source: Source
    confidence: float | None = None
    rater: str = ""
    comment: str = ""


@dataclass(frozen=True, slots=True)
class Total:
    """A person's weighted points. While `ungraded` is above 0, `points` is only the graded part."""

    points: float
    ungraded: int


@dataclass(frozen=True, slots=True)
class Results:
    """Everything that an export needs: `grades[i]` belongs to `responses[i]`.

    `levels` is None without cut scores; otherwise it has the level of each person whose total is complete.
    """

    people: Sequence[Person]
    items: Sequence[Item]
    responses: Sequence[Response]
    grades: Sequence[Grade]
    levels: Mapping[str, str] | None = None

    def totals(self) -> dict[str, Total]:
        """The total of each person who has a response, by their id."""
        weights = {item.id: item.weight for item in self.items}
        points: dict[str, float] = defaultdict(float)
        ungraded: dict[str, int] = defaultdict(int)
        for response, grade in zip(self.responses, self.grades, strict=True):
            points[response.student] += weights[response.item] * (grade.value or 0)
            ungraded[response.student] += grade.value is None
        return {student: Total(round(points[student], 6), ungraded[student]) for student in points}
