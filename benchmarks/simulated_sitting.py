"""A graded corpus as a sitting with a rater who never errs, for the audit and placement benchmarks."""

import argparse
import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rotstift import Grader, read_sitting, score_imitations
from rotstift.language.text import answer_key
from rotstift.models import sentence_encoder
from rotstift.records import Item, Progress, Response, Scale
from rotstift.report.page import Number, Table


class StoredEncoder:
    """Keeps embeddings in a folder, if one is given, so that a second run is quick."""

    def __init__(self, folder: Path | None) -> None:
        self.name, self._folder, self._known = sentence_encoder().name, folder, {}

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        if missing := sorted(set(texts) - self._known.keys()):
            key = hashlib.sha256(repr((self.name, missing)).encode()).hexdigest()
            path = self._folder and self._folder / f"{key}.npy"
            vectors = np.load(path) if path and path.exists() else sentence_encoder().encode(missing, progress)
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                np.save(path, vectors)
            self._known.update(zip(missing, vectors, strict=True))
        return np.array([self._known[text] for text in texts])


class Review:
    """Scored imitations behind the grader's interface: the rater sees the most doubtful first."""

    def __init__(self, pairs: Sequence[tuple[str, str]], rubric: str, language: str) -> None:
        scores = score_imitations(pairs, rubric, language)
        self._keys = np.array([answer_key(response) for _, response in pairs])
        self._grades = np.array([score.score for score in scores], dtype=float)
        self._confidences = np.array([score.confidence for score in scores])
        self._open = self._keys != ""

    def next(self) -> int | None:
        return int(np.where(self._open, self._confidences, 2).argmin()) if self._open.any() else None

    def record(self, index: int, grade: float) -> None:
        same = self._keys == self._keys[index]
        self._grades[same], self._confidences[same], self._open[same] = grade, 1, False

    def grades(self) -> np.ndarray:
        return self._grades

    def confidences(self) -> np.ndarray:
        return self._confidences

    def done(self, target: float) -> bool:
        return self._confidences.mean() >= target


class Question:
    """Identical answers share one grade, so `gold` is their most frequent one; `own_gold` is each response's own."""

    def __init__(self, responses: Sequence[Response], grader: Grader | Review) -> None:
        self.grader, self.students = grader, [response.student for response in responses]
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
    people = [person.id for person in sitting.people]
    kept = set(people if half is None else np.random.default_rng(half).permutation(people)[::2])
    responses = defaultdict(list)
    # Some corpora are sorted by grade.
    for index in np.random.default_rng(0).permutation(len(sitting.responses)):
        if (response := sitting.responses[index]).student in kept:
            responses[response.item].append(response)
    return [(item, responses[item.id]) for item in sitting.items if responses[item.id]]


def short_answers(path: Path, encoder: StoredEncoder, half: int | None = None) -> list[Question]:
    """`half` is the seed that picks a random half of the learners."""
    items = _by_item(path, half)
    scale = Scale.of(response.score for _, responses in items for response in responses)
    return [
        Question(
            responses,
            Grader(
                [one.text for one in responses], scale, item.question, item.references, item.language, encoder=encoder
            ),
        )
        for item, responses in items
    ]


def imitations(path: Path, rubric: str, language: str) -> list[Question]:
    return [
        Question(responses, Review([(one.stimulus, one.text) for one in responses], rubric, language))
        for _, responses in _by_item(path)
    ]


def arguments(description: str, corpora: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds answers/ and imitation/")
    parser.add_argument("--corpora", nargs="+", default=corpora)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep embeddings")
    return parser


def percent(share: float) -> Number:
    return Number(float(share), 1, percent=True)


def show(caption: str, headers: Sequence[str], rows: Sequence[Sequence[str | Number]]) -> None:
    print(Table(caption, headers, rows).text(), end="\n\n", flush=True)
