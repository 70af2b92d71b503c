"""A graded corpus as a sitting with a rater who never errs, for the audit and placement benchmarks."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rotstift import Grader, read_sitting, score_imitations
from rotstift.language.text import answer_key
from rotstift.models import sentence_encoder
from rotstift.records import Item, Progress, Response, Scale


class StoredEncoder:
    """An encoder that keeps its embeddings, also in a folder if one is given, so that a second run is quick."""

    def __init__(self, folder: Path | None) -> None:
        self.name = sentence_encoder().name
        self._folder = folder
        self._known: dict[str, np.ndarray] = {}

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        if missing := sorted(set(texts) - self._known.keys()):
            self._known.update(zip(missing, self._vectors(missing, progress), strict=True))
        return np.array([self._known[text] for text in texts])

    def _vectors(self, texts: Sequence[str], progress: Progress | None) -> np.ndarray:
        if self._folder is None:
            return sentence_encoder().encode(texts, progress)
        key = hashlib.sha256(repr((self.name, texts)).encode()).hexdigest()
        path = self._folder / f"{key}.npy"
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            np.save(path, sentence_encoder().encode(texts, progress))
        return np.load(path)


class Review:
    """Scored imitations behind the grader's interface: the rater sees the most doubtful first."""

    def __init__(self, pairs: Sequence[tuple[str, str]], rubric: str, language: str) -> None:
        scores = score_imitations(pairs, rubric, language)
        self._keys = np.array([answer_key(response) for _, response in pairs])
        self._grades = np.array([score.score for score in scores], dtype=float)
        self._confidences = np.array([score.confidence for score in scores])
        self._open = self._keys != ""

    def next(self) -> int | None:
        return int(np.where(self._open, self._confidences, np.inf).argmin()) if self._open.any() else None

    def record(self, index: int, grade: float) -> None:
        same = self._keys == self._keys[index]
        self._grades[same], self._confidences[same], self._open[same] = grade, 1, False

    def grades(self) -> np.ndarray:
        return self._grades

    def confidences(self) -> np.ndarray:
        return self._confidences

    def done(self, target: float) -> bool:
        return self._confidences.mean() >= target


class SimulatedItem:
    """An item whose grader is taught the corpus's grades.

    Identical responses share one grade, so `gold` is their most frequent one; `own_gold` is each response's own.
    `answers` numbers each response's answer, and `firsts` gives each answer's first response.
    """

    def __init__(self, responses: Sequence[Response], grader: Grader | Review) -> None:
        self.grader = grader
        self.learners = [response.student for response in responses]
        keys = [answer_key(response.text) for response in responses]
        distinct, self.firsts, self.answers = np.unique(keys, return_index=True, return_inverse=True)
        self.own_gold = np.array([response.score for response in responses])
        usual = [Counter(self.own_gold[self.answers == one]).most_common(1)[0][0] for one in range(len(distinct))]
        # Blanks get the lowest grade without a decision.
        self.decided = distinct == ""
        self.gold = np.where(self.decided, self.own_gold.min(), usual)[self.answers]
        self.decisions = 0

    def decide(self, index: int | None = None) -> bool:
        """Grade this response, or the one that the grader asks for. False if none is left."""
        index = self.grader.next() if index is None else index
        if index is None:
            return False
        self.grader.record(int(index), float(self.gold[index]))
        self.decided[self.answers[index]] = True
        self.decisions += 1
        return True

    def grade_until(self, target: float) -> None:
        while not self.grader.done(target) and self.decide():
            pass

    def grades(self) -> np.ndarray:
        return np.array(self.grader.grades(), dtype=float)


def _by_item(path: Path, half: int | None = None) -> list[tuple[Item, list[Response]]]:
    sitting = read_sitting(path)
    learners = [learner.id for learner in sitting.people]
    kept = set(learners if half is None else np.random.default_rng(half).permutation(learners)[::2])
    responses = defaultdict(list)
    # Some corpora are sorted by grade.
    for index in np.random.default_rng(0).permutation(len(sitting.responses)):
        response = sitting.responses[index]
        if response.student in kept:
            responses[response.item].append(response)
    return [(item, responses[item.id]) for item in sitting.items if responses[item.id]]


def short_answers(path: Path, encoder: StoredEncoder, half: int | None = None) -> list[SimulatedItem]:
    """Set up a corpus's questions. `half` is a seed that picks a random half of the learners."""
    items = _by_item(path, half)
    scale = Scale.of(response.score for _, responses in items for response in responses)
    simulated = []
    for item, responses in items:
        texts = [response.text for response in responses]
        grader = Grader(texts, scale, item.question, item.references, item.language, encoder=encoder)
        simulated.append(SimulatedItem(responses, grader))
    return simulated


def imitations(path: Path, rubric: str, language: str) -> list[SimulatedItem]:
    return [
        SimulatedItem(responses, Review([(one.stimulus, one.text) for one in responses], rubric, language))
        for _, responses in _by_item(path)
    ]
