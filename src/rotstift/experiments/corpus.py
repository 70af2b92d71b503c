"""Graded short answers as the simulations see them: per question, the distinct answers and a grade for each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from rotstift.errors import InputError
from rotstift.experiments.settings import FEWEST_ANSWERS
from rotstift.language.items import Languages, choose_languages
from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.records import Item, Kind, Progress, Response, Scale
from rotstift.stats.arrays import Floats, Indices

Advance = Callable[[float], None]

_LETTERS_AND_DIGITS = regex.compile(r"[\p{L}\p{M}\p{N}]+")


@dataclass(frozen=True, slots=True)
class Question:
    """One short-answer item with its distinct graded answers.

    `answers`, `grades` and `authors` are parallel. An answer's grade is the one that it got most often.
    `language` is empty where it is unclear.
    """

    item: Item
    scale: Scale
    language: str
    answers: tuple[str, ...]
    grades: Floats
    authors: tuple[tuple[str, ...], ...]

    @property
    def counts(self) -> Indices:
        """How many responses each distinct answer stands for."""
        return np.array([len(learners) for learners in self.authors])


@dataclass(frozen=True, slots=True)
class Corpus:
    """The questions that an experiment runs on.

    `left_out` says what takes no part, and why. `language_found_for` holds the items for which none was given.
    """

    questions: tuple[Question, ...]
    left_out: tuple[Message, ...]
    language_found_for: Collection[str] = ()

    @property
    def languages(self) -> Languages:
        return Languages({question.item.id: question.language for question in self.questions}, self.language_found_for)

    @property
    def distinct_answers(self) -> int:
        return sum(len(question.answers) for question in self.questions)

    def to_json(self) -> dict[str, object]:
        return {
            "questions": len(self.questions),
            "distinct_answers": self.distinct_answers,
            "languages": dict(self.languages.codes),
            "left_out": list(map(str, self.left_out)),
        }


def counter(total: int, progress: Progress | None) -> Advance:
    """Return a function that takes how many more answers are done, and reports the sum to `progress`.

    Counting answers keeps the progress moving within one large question.
    """
    done = 0.0

    def advance(answers: float) -> None:
        nonlocal done
        done += answers
        if progress:
            progress(round(done), total)

    return advance


def graded_corpus(
    responses: Sequence[Response], items: Sequence[Item], language: str | None = None, fewest: int = FEWEST_ANSWERS
) -> Corpus:
    """Collect the questions that have at least `fewest` distinct graded answers.

    `language` holds where an item names none. Without it, an item's language is found from its texts.
    """
    alike: dict[str, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    ungraded = 0
    for response in responses:
        if key := " ".join(_LETTERS_AND_DIGITS.findall(answer_key(response.text))):
            if response.score is None:
                ungraded += 1
            else:
                alike[response.item][key].append(response)
    asked = [item for item in items if item.included and item.kind is Kind.SHORT_ANSWER]
    if not any(alike[item.id] for item in asked):
        raise InputError(
            "No short answer has a grade from a person. Put the raters' grades in a column “human_score”, or name "
            "their column with --column score=NAME. For imitation responses, use rotstift experiment."
        )
    large = [item for item in asked if len(alike[item.id]) >= max(fewest, 2)]
    if not large:
        raise InputError(
            "No question has {fewest} distinct graded answers; the most is {most}. Lower the limit with --fewest.",
            fewest=max(fewest, 2),
            most=max(len(alike[item.id]) for item in asked),
        )
    left_out = (
        Message("Responses left out because they have no grade: {count}.", count=ungraded),
        Message("Items left out because they are no short-answer questions: {count}.", count=len(items) - len(asked)),
        Message(
            "Questions left out because they have fewer than {fewest} distinct graded answers: {count}.",
            fewest=fewest,
            count=len(asked) - len(large),
        ),
    )
    # The questions that are left out still help to find the language of the others.
    languages = choose_languages(asked, responses, language or "")
    questions = tuple(_question(item, list(alike[item.id].values()), languages.codes[item.id]) for item in large)
    return Corpus(questions, tuple(message for message in left_out if message.values["count"]), languages.found)


def _question(item: Item, groups: list[list[Response]], language: str) -> Question:
    if item.scale is None:
        raise InputError("The grades of “{item}” do not show its scale. State it with --scale.", item=item.id)
    # Some files are sorted by grade, which would give the first answers away.
    groups = [groups[index] for index in np.random.default_rng(0).permutation(len(groups))]
    return Question(
        item,
        item.scale,
        language,
        answers=tuple(group[0].text for group in groups),
        grades=np.array([Counter(response.score for response in group).most_common(1)[0][0] for group in groups]),
        authors=tuple(tuple(response.student for response in group) for group in groups),
    )
