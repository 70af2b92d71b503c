"""The rater's loop for one question: ask, record, infer, stop."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from rotstift.answers import stopping
from rotstift.answers.adaptive import AdaptiveMethod
from rotstift.answers.examples import Examples
from rotstift.answers.lookalikes import Lookalikes
from rotstift.answers.method import NO_GRADE, Floats, GivenGrade, Indices, Mask, Method, Task, experience
from rotstift.answers.paper import Clusterer, features
from rotstift.answers.paper.propagation import ClusterMethod
from rotstift.answers.pool import Pool
from rotstift.answers.spot_checks import Checks, SpotChecks, Trust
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
# Other decisions test the examples too, so spot checks wait until nothing else stands before this target.
_CHECKED_FROM = 0.95


@dataclass(frozen=True, slots=True)
class _RaterInput:
    """All that the rater has said, by answer. `decisions` are in their order; `untaught` ones move no other grade."""

    decisions: Mapping[int, GivenGrade] = field(default_factory=dict)
    separated: frozenset[int] = frozenset()
    untaught: frozenset[int] = frozenset()

    def without(self, answers: Set[int]) -> "_RaterInput":
        kept = {answer: decision for answer, decision in self.decisions.items() if answer not in answers}
        return _RaterInput(kept, self.separated - answers, self.untaught - answers)


@dataclass(frozen=True, slots=True)
class _Assessment:
    """What follows from the rater's input for each distinct answer.

    `risks` are the chances of a wrong grade. An `open` answer is neither decided, carried nor blank. `required` ones
    need the rater whatever the target, and `barred` ones also inherit no grade. `safety` is the stop rule's margin.
    """

    derived_from: _RaterInput
    probabilities: Floats
    grade_indices: Indices
    risks: Floats
    open: Mask
    required: Mask
    barred: Mask
    rate_error: float
    safety: float
    carried: Mapping[int, int]
    checks: Checks


class Grader:
    """Grades the answers to one question from a rater's decisions on some of them.

    `answers` holds every response, with duplicates and blanks, and every index points into it. Responses that differ
    only in case and sentence punctuation are one answer. Results depend on the arguments and on the order of the
    decisions, and on nothing else. Without a `language`, it is found from the texts; the attribute `language` says
    which was taken, and is None if that is unclear. With `exact_spelling`, capitals and punctuation count; `apart`
    names single responses whose spelling is an answer of its own.
    `examples` are (text, grade) from earlier sittings, oldest first; their texts need not be among the answers.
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
        examples: Iterable[tuple[str, float]] = (),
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
        # The methods take the first grade for the worst, and a reference for an example of the last.
        self._order = slice(None, None, -1 if self.scale.lower_is_better else 1)
        self._grades = self.scale.grades[self._order]
        answers, references = _texts(answers), [text for text in _texts(references) if answer_key(text)]
        self.language = _language(language, question, references, answers)
        self._exact_spelling = exact_spelling
        self._pool = pool = Pool(answers, fold_sharp_s, exact_spelling, apart)
        self._examples = Examples([(text, self._grade_index(grade)) for text, grade in _pairs(examples)], pool)
        self._task = task = Task(
            keys=pool.keys[: pool.judged],
            counts=pool.counts[: pool.judged],
            earlier_keys=self._examples.keys,
            grade_count=len(self.scale),
            question=question,
            references=[] if self.scale.direction_unclear else references,
            keywords=_texts(keywords),
            language=get_language(self.language or ""),
            seed=seed,
            fold_sharp_s=fold_sharp_s,
        )
        self._lookalikes = Lookalikes([*task.keys, *task.earlier_keys], map(task.key, task.references), task.language)
        self._wording = Wording(task)
        self.method: Method
        if method == "paper" or not task.keys:
            self.method = _cluster_method(task, key, question_material, threshold, budget)
        else:
            vectors = (encoder or sentence_encoder()).encode(self._wording.repaired, progress) if embeddings else None
            self.method = AdaptiveMethod(task, self._wording, vectors)
        self._spot_checks = self._set_up_spot_checks()
        self._input = _RaterInput()
        self._latest: _Assessment | None = None

    def sibling(self) -> "Grader":
        """Return a grader of the same answers without any decisions, at once. Another thread may use it."""
        other = copy(self)
        other.method, other._input, other._latest = self.method.sibling(), _RaterInput(), None
        return other

    def record(self, index: int, grade: float, *, group: bool = False) -> None:
        """Take a person's grade; it replaces an earlier one. `group`: it was confirmed along with others."""
        self.record_many([(index, grade, group)])

    def record_many(self, decisions: Iterable[tuple[int, float, bool]]) -> None:
        """Take (index, grade, group) in order. If one of them is faulty, none is taken."""
        checked: dict[int, GivenGrade] = {}
        for index, grade, group in decisions:
            answer = self._pool.answer(index)
            checked.pop(answer, None)  # A new grade goes to the end of the order.
            checked[answer] = GivenGrade(answer, self._grade_index(grade), group)
        others = self._input.without(checked.keys())
        self._input = replace(others, decisions={**others.decisions, **checked})

    def record_check(self, index: int, grade: float) -> None:
        """Take a person's grade without learning from it, so that no other grade moves."""
        self.record(index, grade)
        self._input = replace(self._input, untaught=self._input.untaught | {self._pool.answer(index)})

    def forget(self, index: int) -> None:
        """Go on as if this answer had never been graded or separated."""
        self._input = self._input.without({self._pool.answer(index)})

    def separate(self, index: int) -> None:
        """Pull out a stray: it inherits no grade and is asked next. A person's grade for it stands."""
        answer = self._pool.answer(index)
        if answer not in self._input.decisions and answer < self._pool.written:
            self._input = replace(self._input, separated=self._input.separated | {answer})

    def next(self, skip: Iterable[int] = ()) -> int | None:
        """Return the answer most worth grading, but for those in `skip`; None when no other is left.

        It may be one with a carried grade, as a spot check.
        """
        now = self._assessment()
        offered, skipped = now.open.copy(), [self._pool.answer(index) for index in skip]
        offered[skipped] = False
        barred = offered & now.barred
        if barred.any():
            return int(self._pool.firsts[barred.argmax()])
        check = next((answer for answer in now.checks.due if answer not in skipped), None)
        if check is not None and (now.checks.urgent or not offered.any() or self._others_left(_CHECKED_FROM) == 0):
            return int(self._pool.firsts[check])
        if (offered & now.required).any() and self._answers_short(_REQUIRED_FROM) == 0:
            offered &= now.required
        among = np.flatnonzero(offered)
        return int(self._pool.firsts[self.method.choose(among)]) if len(among) else None

    def grades(self) -> list[float | None]:
        """Return one grade per response; None while nothing is known."""
        values = np.array([*self._grades, None], dtype=object)
        return list(values[self._assessment().grade_indices[self._pool.answer_of]])

    def confidences(self) -> Floats:
        """Return the chance that each response's grade is right: 1 for a person's grade, 0 without a grade."""
        now = self._assessment()
        return np.where(now.open, 1 - now.risks, now.grade_indices != NO_GRADE)[self._pool.answer_of]

    def probabilities(self) -> Floats:
        """Return the chance that the rater would give each grade, as responses × grades."""
        return self._assessment().probabilities[self._pool.answer_of, self._order]

    def expected_accuracy(self) -> float:
        """Return the share of right grades to expect now: of distinct answers or of responses, whichever is lower."""
        written = self._pool.written
        return stopping.expected_accuracy(self._assessment().risks[:written], self._pool.counts[:written])

    def done(self, target: float = 0.95) -> bool:
        """Tell whether the rater may stop: the target is met with a margin, and no answer still needs a person."""
        return self.decisions_left(target) == 0

    def decisions_left(self, target: float = 0.95) -> int:
        """Estimate roughly the number of decisions until `done`."""
        check_target(target)
        return max(self._others_left(target), self.spot_checks_left())

    def better_by_hand(self, target: float = 0.95) -> bool:
        """Tell whether the target will take nearly every answer, so that inference saves little."""
        decided = self._pool.written - int(self._assessment().open.sum())
        left = self.decisions_left(target) if decided >= stopping.BY_HAND_AFTER else 0
        return left > 0 and decided + left > stopping.BY_HAND_SHARE * self._pool.written

    def followers(self, index: int, limit: int | None = None) -> list[int]:
        """Return the ungraded answers that will most likely get the same grade as this one, likeliest first."""
        answer, now = self._pool.answer(index), self._assessment()
        if answer >= self._pool.judged or answer in self._input.separated:
            return []
        offered = now.open & ~now.barred
        offered[self._answers_among([answer, *self._lookalikes.of([answer])])] = False
        return self._indices(self.method.followers(answer, np.flatnonzero(offered))[:limit])

    def basis(self, index: int) -> list[int]:
        """Return the decided answers that this one's grade was mainly inferred from; none if it was not inferred."""
        return self._indices(row for row in self._basis(index) if self._is_decided(row))

    def example_basis(self, index: int) -> list[int]:
        """Return the positions of the examples that this answer's grade was mainly inferred from."""
        return [self._examples.positions[row] for row in self._basis(index) if not self._is_decided(row)]

    def carried(self) -> list[int | None]:
        """Return for each response the position of the example whose grade it takes as it is, or else None."""
        carried = self._assessment().carried
        return [carried.get(answer) for answer in self._pool.answer_of.tolist()]

    def trust(self) -> Trust:
        """Tell whether the examples still await their spot checks, have passed them, or have lost their weight."""
        return self._assessment().checks.trust

    def spot_checks_left(self) -> int:
        """Count the spot checks that are due, if each of them bears the examples out."""
        return len(self._assessment().checks.due)

    def contradictions(self) -> list[tuple[int, int]]:
        """Return the pairs of decided answers that say the same but got different grades."""
        pairs = (pair for pair in self._wording.contradictions(self._taught()) if not self._lookalikes.are(*pair))
        return [(int(self._pool.firsts[first]), int(self._pool.firsts[second])) for first, second in pairs]

    def _basis(self, index: int) -> list[int]:
        answer, now = self._pool.answer(index), self._assessment()
        return self.method.basis(answer) if now.open[answer] and now.grade_indices[answer] != NO_GRADE else []

    def _answers_among(self, rows: Iterable[int]) -> list[int]:
        """Leave out the texts that only the examples have."""
        return [row for row in rows if row < self._pool.judged]

    def _set_up_spot_checks(self) -> SpotChecks | None:
        examples = self._examples
        if not examples.lessons or not self._task.keys:
            return None
        carried = np.full(self._pool.judged, NO_GRADE)
        carried[list(examples.carried)] = [examples.grade_indices[position] for position in examples.carried.values()]
        return SpotChecks(self.method.learn(examples.lessons, []), carried, self.method.merits, self._task)

    def _is_decided(self, row: int) -> bool:
        """Tell whether a text that the method learnt from was graded in this sitting."""
        return row < self._pool.judged and row in self._input.decisions

    def _assessment(self) -> _Assessment:
        """Return the assessment of the present input, which is worked out when it is first needed."""
        if self._latest is None or self._latest.derived_from is not self._input:
            self._latest = self._assess()
        return self._latest

    def _assess(self) -> _Assessment:
        pool, taught = self._pool, self._taught()
        taken = self._input.decisions.keys() | self._input.separated
        checks = self._spot_checks.after(taught, taken) if self._spot_checks else Checks(Trust.NO_EXAMPLES)
        examples = Examples([], pool) if checks.trust is Trust.REFUTED else self._examples
        beliefs = self.method.learn(examples.lessons, taught)
        # The method knows nothing of overlong and blank answers, which come last.
        padding = (0, len(pool.keys) - pool.judged)
        probabilities = np.pad(beliefs.probabilities, (padding, (0, 0)))
        grade_indices = np.pad(beliefs.grade_indices, padding, constant_values=NO_GRADE)
        barred = self._barred([*examples.lessons, *taught])
        grade_indices[barred], probabilities[barred] = NO_GRADE, 1 / len(self.scale)

        blanks = range(pool.written, len(pool.keys))
        settled = {} if self.scale.direction_unclear else dict.fromkeys(blanks, 0)
        carried = {answer: position for answer, position in examples.carried.items() if answer not in taken}
        settled |= {answer: self._examples.grade_indices[position] for answer, position in carried.items()}
        settled |= {answer: decision.grade_index for answer, decision in self._input.decisions.items()}
        answers = list(settled)
        grade_indices[answers] = list(settled.values())
        probabilities[answers] = np.eye(len(self.scale))[grade_indices[answers]]
        is_open = np.ones(len(pool.keys), dtype=bool)
        is_open[[*answers, *blanks]] = False

        risks = np.where(grade_indices == NO_GRADE, 1, 1 - probabilities[np.arange(len(pool.keys)), grade_indices])
        risks += np.pad(beliefs.oversight, padding)
        required = barred | np.pad(beliefs.required | stopping.frequent(self._task.counts), padding)
        if self._exact_spelling:  # The methods do not see capitals and punctuation, so only the rater gives credit.
            required |= grade_indices >= (0 if self.scale.direction_unclear else 1)
        required &= is_open
        safety = stopping.SAFETY * (1 - experience(len(examples.lessons)))
        return _Assessment(
            self._input,
            probabilities,
            grade_indices,
            risks,
            is_open,
            required,
            barred,
            beliefs.rate_error,
            safety,
            carried,
            checks,
        )

    def _barred(self, taught: Sequence[GivenGrade]) -> Mask:
        """Mark the answers that may inherit no grade: separated ones, overlong ones and lookalikes."""
        barred = np.zeros(len(self._pool.keys), dtype=bool)
        barred[list(self._input.separated)] = True
        barred[self._pool.judged : self._pool.written] = True
        lookalikes = [*self._lookalikes.of(given.answer for given in taught), *self._lookalikes.of_references]
        barred[self._answers_among(lookalikes)] = True
        return barred

    def _others_left(self, target: float) -> int:
        """Estimate the decisions that the target takes, leaving the examples' spot checks aside."""
        now, short = self._assessment(), self._answers_short(target)
        if self.method.learns:
            short = stopping.with_learning(short, int(np.sum(now.open & ~now.required)))
        return int(now.required.sum()) + short

    def _answers_short(self, target: float) -> int:
        """Count the decisions that the target takes besides those on required answers."""
        now, written = self._assessment(), self._pool.written
        free = now.open & ~now.required
        unknown = free & (now.grade_indices == NO_GRADE)
        risks = np.where(now.open & (unknown | ~free), 0, now.risks)[:written]
        counts, inferred = self._pool.counts[:written], (free & ~unknown)[:written]
        return int(unknown.sum()) + stopping.answers_short(risks, counts, inferred, now.rate_error, target, now.safety)

    def _taught(self) -> list[GivenGrade]:
        """Return the decisions that the method learns from."""
        judged, untaught = self._pool.judged, self._input.untaught
        return [made for answer, made in self._input.decisions.items() if answer < judged and answer not in untaught]

    def _grade_index(self, grade: float) -> int:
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
    """Return the code of the given language, or else find it. An unknown code is allowed, and gives None."""
    if given is None:
        return find_answer_language(question, references, answers)
    return (code_if_known(given) if _CODE.fullmatch(given) else language_code(given)) or None


def _texts(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("Answers, references and keywords must each be a list of texts. A blank is an empty text.")
    return list(texts)


def _pairs(examples: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    pairs = list(examples)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs):
        raise InputError("Examples must be a list of pairs, each of a text and its grade.")
    return pairs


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
