"""The rater's loop for one question: ask, record, infer, stop."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotstift.answers import stopping
from rotstift.answers.adaptive import AdaptiveMethod
from rotstift.answers.lookalikes import Lookalikes
from rotstift.answers.method import Decision, Floats, Indices, Mask, Method, Task
from rotstift.answers.paper import Clusterer, features
from rotstift.answers.paper.propagation import ClusterMethod
from rotstift.answers.pool import Pool
from rotstift.answers.wording import Wording
from rotstift.errors import InputError
from rotstift.language import get_language
from rotstift.language.codes import code_if_known, language_code
from rotstift.language.items import find_answer_language
from rotstift.language.text import answer_key
from rotstift.models import Encoder, sentence_encoder
from rotstift.records import Progress, Scale
from rotstift.stats.audit import check_target

METHODS = ("adaptive", "paper")
DEFAULT_BUDGET = 0.4
_CODE = re.compile(r"[A-Za-z]{2,3}([-_]\w+)*")

# Required answers teach little, so they are asked only once the others alone would meet this target.
_REQUIRED_FROM = 0.9


@dataclass(frozen=True, slots=True)
class _State:
    """Per distinct answer. `required` ones need a person whatever the target; `barred` ones also inherit no grade."""

    probabilities: Floats
    levels: Indices
    risks: Floats
    open: Mask
    required: Mask
    barred: Mask
    rate_error: float


class Grader:
    """Grades the answers to one question from a rater's decisions on some of them.

    `answers` holds every response, with duplicates and blanks, and every index points into it. Responses that differ
    only in case and sentence punctuation are one answer. Results depend on the arguments and on the order of the
    decisions, and on nothing else. Without a `language`, it is found from the texts; the attribute `language` says
    which was taken, and is None if that is unclear. With `exact_spelling`, capitals and punctuation count; `apart`
    names single responses whose spelling is an answer of its own.
    `key`, `question_material`, `threshold` and `budget` belong to the paper's method.
    """

    def __init__(
        self,
        answers: Sequence[str],
        scale: Iterable[float],
        question: str = "",
        references: Sequence[str] = (),
        language: str | None = None,
        *,
        keywords: Sequence[str] = (),
        method: str = "adaptive",
        seed: int = 0,
        embeddings: bool = True,
        encoder: Encoder | None = None,
        fold_sharp_s: bool = False,
        exact_spelling: bool = False,
        apart: Iterable[int] = (),
        threshold: float | None = None,
        budget: float | None = None,
        key: bool = True,
        question_material: bool = False,
        progress: Progress | None = None,
    ) -> None:
        _check_settings(method, seed, threshold, budget)
        self.scale = Scale.of(scale)
        # The methods take the first level for the worst, and a reference for an example of the last.
        self._order = slice(None, None, -1 if self.scale.lower_is_better else 1)
        self._grades = self.scale.grades[self._order]
        answers, references = _texts(answers), [text for text in _texts(references) if answer_key(text)]
        self.language = _language(language, question, references, answers)
        self._exact_spelling = exact_spelling
        self._pool = pool = Pool(answers, fold_sharp_s, range(len(answers)) if exact_spelling else apart)
        self._task = task = Task(
            keys=pool.keys[: pool.judged],
            counts=pool.counts[: pool.judged],
            levels=len(self.scale),
            question=question,
            references=[] if self.scale.direction_unclear else references,
            keywords=_texts(keywords),
            language=get_language(self.language or ""),
            seed=seed,
            fold_sharp_s=fold_sharp_s,
        )
        self._lookalikes = Lookalikes(task.keys, map(task.key, task.references))
        self._wording = Wording(task)
        self.method: Method
        if method == "paper" or not task.keys:
            self.method = _cluster_method(task, key, question_material, threshold, budget)
        else:
            vectors = (encoder or sentence_encoder()).encode(self._wording.repaired, progress) if embeddings else None
            self.method = AdaptiveMethod(task, self._wording, vectors)
        self._decisions: dict[int, Decision] = {}
        self._separated: set[int] = set()
        self._untaught: set[int] = set()

    def record(self, index: int, grade: float, *, group: bool = False) -> None:
        """Take a person's grade; it replaces an earlier one. `group`: it was confirmed along with others."""
        self.record_many([(index, grade, group)])

    def record_many(self, decisions: Iterable[tuple[int, float, bool]]) -> None:
        """Take (index, grade, group) in order. If one of them is faulty, none is taken."""
        checked = [Decision(self._pool.answer(index), self._level(grade), group) for index, grade, group in decisions]
        for decision in checked:
            self._clear(decision.answer)
            self._decisions[decision.answer] = decision

    def record_check(self, index: int, grade: float) -> None:
        """Take a person's grade without learning from it, so that no other grade moves."""
        self.record(index, grade)
        self._untaught.add(self._pool.answer(index))

    def forget(self, index: int) -> None:
        """Go on as if this answer had never been graded or separated."""
        self._clear(self._pool.answer(index))

    def separate(self, index: int) -> None:
        """Pull out a stray: it inherits no grade and is asked next. A person's grade for it stands."""
        answer = self._pool.answer(index)
        if answer not in self._decisions and answer < self._pool.written:
            self._clear(answer)
            self._separated.add(answer)

    def next(self, skip: Iterable[int] = ()) -> int | None:
        """The answer most worth grading, but for those in `skip`; None when no other is left."""
        state = self._state
        offered = state.open.copy()
        offered[[self._pool.answer(index) for index in skip]] = False
        if (barred := offered & state.barred).any():
            return int(self._pool.firsts[barred.argmax()])
        if (offered & state.required).any() and self._answers_short(_REQUIRED_FROM) == 0:
            offered &= state.required
        among = np.flatnonzero(offered)
        return int(self._pool.firsts[self.method.choose(among)]) if len(among) else None

    def grades(self) -> list[float | None]:
        """One per response; None while nothing is known."""
        values = np.array([*self._grades, None], dtype=object)
        return list(values[self._state.levels[self._pool.answer_of]])

    def confidences(self) -> Floats:
        """Per response, the chance that its grade is right: 1 for a person's grade, 0 without a grade."""
        state = self._state
        return np.where(state.open, 1 - state.risks, state.levels >= 0)[self._pool.answer_of]

    def probabilities(self) -> Floats:
        """Responses × grades: the chance that the rater would give each grade."""
        return self._state.probabilities[self._pool.answer_of, self._order]

    def expected_accuracy(self) -> float:
        """The share of right grades to expect now: of the distinct answers or of the responses, whichever is lower."""
        written = self._pool.written
        return stopping.expected_accuracy(self._state.risks[:written], self._pool.counts[:written])

    def done(self, target: float = 0.95) -> bool:
        """Whether the rater may stop: the target is met with a margin, and no answer still needs a person."""
        return self.decisions_left(target) == 0

    def decisions_left(self, target: float = 0.95) -> int:
        """A rough estimate of the decisions until `done`."""
        check_target(target)
        state, short = self._state, self._answers_short(target)
        if self.method.learns:
            short = stopping.with_learning(short, int(np.sum(state.open & ~state.required)))
        return int(state.required.sum()) + short

    def better_by_hand(self, target: float = 0.95) -> bool:
        """Whether the target will take nearly every answer, so that inference saves little."""
        decided = self._pool.written - int(self._state.open.sum())
        left = self.decisions_left(target) if decided >= stopping.BY_HAND_AFTER else 0
        return left > 0 and decided + left > stopping.BY_HAND_SHARE * self._pool.written

    def followers(self, index: int, limit: int | None = None) -> list[int]:
        """The ungraded answers that will most likely get the same grade as this one, likeliest first."""
        answer, state = self._pool.answer(index), self._state
        if answer >= self._pool.judged or answer in self._separated:
            return []
        offered = state.open & ~state.barred
        offered[[answer, *self._lookalikes.of([answer])]] = False
        return self._indices(self.method.followers(answer, np.flatnonzero(offered))[:limit])

    def basis(self, index: int) -> list[int]:
        """The decided answers that this one's grade was mainly inferred from; none if it was not inferred."""
        answer, state = self._pool.answer(index), self._state
        return self._indices(self.method.basis(answer)) if state.open[answer] and state.levels[answer] >= 0 else []

    def contradictions(self) -> list[tuple[int, int]]:
        """Pairs of decided answers that say the same but got different grades."""
        pairs = (pair for pair in self._wording.contradictions(self._taught()) if not self._lookalikes.are(*pair))
        return [(int(self._pool.firsts[first]), int(self._pool.firsts[second])) for first, second in pairs]

    @cached_property
    def _state(self) -> _State:
        pool = self._pool
        taught = self._taught()
        beliefs = self.method.learn(taught)
        rest = (0, len(pool.keys) - pool.judged)
        probabilities = np.pad(beliefs.probabilities, (rest, (0, 0)))
        levels = np.pad(beliefs.levels, rest, constant_values=-1)
        barred = np.zeros(len(levels), dtype=bool)
        barred[[*self._separated, *range(pool.judged, pool.written)]] = True
        barred[[*self._lookalikes.of(decision.answer for decision in taught), *self._lookalikes.of_references]] = True
        levels[barred], probabilities[barred] = -1, 1 / len(self.scale)

        blanks = range(pool.written, len(levels))
        settled = {} if self.scale.direction_unclear else dict.fromkeys(blanks, 0)
        settled |= {answer: decision.level for answer, decision in self._decisions.items()}
        answers = list(settled)
        levels[answers] = list(settled.values())
        probabilities[answers] = np.eye(len(self.scale))[levels[answers]]
        is_open = np.ones(len(levels), dtype=bool)
        is_open[[*answers, *blanks]] = False

        risks = np.where(levels < 0, 1, 1 - probabilities[np.arange(len(levels)), levels])
        risks += np.pad(beliefs.oversight, rest)
        required = barred | np.pad(beliefs.required | stopping.frequent(self._task.counts), rest)
        if self._exact_spelling:  # the methods do not see capitals and punctuation, so only a person gives credit
            required |= levels >= (0 if self.scale.direction_unclear else 1)
        required &= is_open
        return _State(probabilities, levels, risks, is_open, required, barred, beliefs.rate_error)

    def _answers_short(self, target: float) -> int:
        """The decisions that the target takes besides those on required answers."""
        state, written = self._state, self._pool.written
        free = state.open & ~state.required
        unknown = free & (state.levels < 0)
        risks = np.where(state.open & (unknown | ~free), 0, state.risks)[:written]
        counts, inferred = self._pool.counts[:written], (free & ~unknown)[:written]
        return int(unknown.sum()) + stopping.answers_short(risks, counts, inferred, state.rate_error, target)

    def _taught(self) -> list[Decision]:
        decisions = self._decisions.values()
        return [made for made in decisions if made.answer < self._pool.judged and made.answer not in self._untaught]

    def _clear(self, answer: int) -> None:
        self._decisions.pop(answer, None)
        self._separated.discard(answer)
        self._untaught.discard(answer)
        vars(self).pop("_state", None)

    def _level(self, grade: float) -> int:
        if grade not in self.scale.grades:
            raise InputError(
                "The grade {grade} is not on the scale. Use one of {scale}.", grade=grade, scale=self.scale
            )
        return self._grades.index(grade)

    def _indices(self, answers: Iterable[int]) -> list[int]:
        return [int(self._pool.firsts[answer]) for answer in answers]


def _cluster_method(
    task: Task, key: bool, question_material: bool, threshold: float | None, budget: float | None
) -> ClusterMethod:
    vectors = features(
        task.keys,
        task.question,
        task.references,
        task.language.code,
        keywords=task.keywords,
        key=key,
        question_material=question_material,
    )
    if threshold is None:
        return ClusterMethod(task, Clusterer(vectors).within_budget(budget or DEFAULT_BUDGET, task.seed))
    return ClusterMethod(task, Clusterer(vectors).cluster(threshold, task.seed))


def _language(given: str | None, question: str, references: Sequence[str], answers: Sequence[str]) -> str | None:
    """Any code is allowed, since answers can be compared in a language of which nothing is known."""
    if given is None:
        return find_answer_language(question, references, answers)
    return (code_if_known(given) if _CODE.fullmatch(given) else language_code(given)) or None


def _texts(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("Answers, references and keywords must each be a list of texts. A blank is an empty text.")
    return list(texts)


def _check_settings(method: str, seed: int, threshold: float | None, budget: float | None) -> None:
    if method not in METHODS:
        raise InputError("There is no method “{name}”. Use one of {names}.", name=method, names=", ".join(METHODS))
    if seed < 0:
        raise InputError("The seed must be a whole number from 0 upwards.")
    if method != "paper" and (threshold, budget) != (None, None):
        raise InputError("A threshold or a budget applies only to the method “paper”. Choose it, or leave them out.")
    if threshold is not None and budget is not None:
        raise InputError("Give either a threshold or a budget, not both.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("The threshold must lie between 0 and 1, such as 0.4.")
    if budget is not None and not 0 < budget <= 1:
        raise InputError("The budget must be a share above 0 and at most 1, such as 0.4.")
