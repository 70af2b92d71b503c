"""Scoring answers as they arrive, in the background."""

import gc
import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from rotstift.errors import RotstiftError
from rotstift.imitation import ImitationScore, score_imitations
from rotstift.project.giving.preparing import given_test
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.imitation.inference import AutomaticScores, ScorerSettings
from rotstift.project.project import Project
from rotstift.project.storage import arrivals

_LEAST_REST_SECONDS = 0.5
# Learners wait while scoring has the file. It rests this many times as long, so on a slow disk it comes more seldom.
_REST_FOR_THE_FILE = 20
_LONGEST_REST_SECONDS = 5


class Scoring(NamedTuple):
    """All that a response's score depends on."""

    method: ScorerSettings
    language: str
    stimulus: str
    text: str

    @classmethod
    def of(cls, sheet: Sheet, text: str) -> "Scoring | None":
        method = sheet.method
        return cls(method, sheet.language, sheet.item.stimulus, text) if isinstance(method, ScorerSettings) else None


def score_texts(texts: Iterable[tuple[Sheet, str]]) -> dict[Scoring, ImitationScore]:
    """Score texts as their items would, all in one pass. It needs no lock."""
    groups = defaultdict(list)
    for scoring in filter(None, (Scoring.of(sheet, text) for sheet, text in texts)):
        groups[scoring.method, scoring.language].append(scoring)
    scores: dict[Scoring, ImitationScore] = {}
    for (method, language), group in groups.items():
        pairs = [(scoring.stimulus, scoring.text) for scoring in group]
        scores |= zip(group, score_imitations(pairs, method.rubric, language, method.scorer), strict=True)
    return scores


class LiveScoring:
    """A thread that scores the waiting answers, and then makes responses of them. No item is ever unprepared by it.

    Recordings have to be heard first. It only makes responses of them, and then calls `hear`.
    """

    def __init__(self, project: Project, hear: Callable[[], None] | None = None) -> None:
        self._project, self._hear, self._oral = project, hear, given_test(project).oral
        self._stopped = threading.Event()
        self._file_seconds = 0.0  # in the last round
        threading.Thread(target=self._run, name="live scoring", daemon=True).start()

    def stop(self) -> None:
        """Make responses of what still waits. Those are scored with their items, like any others."""
        with self._project.lock:
            self._stopped.set()
            gc.unfreeze()
            self._project.take_arrivals()

    def _run(self) -> None:
        step, rest = self._warm_up, 0.0
        while not self._stopped.wait(rest):
            began = time.thread_time()
            try:
                step()
            except RotstiftError:
                pass  # The answers are safe, and the items' preparation reports a missing model or a full disk.
            except Exception:
                if not self._stopped.is_set():
                    logging.getLogger(__name__).exception("Answers could not be scored")
            # Resting as long as it worked leaves the interpreter to the learners, and makes the next batch larger.
            for_the_file = min(_LONGEST_REST_SECONDS, _REST_FOR_THE_FILE * self._file_seconds)
            step, rest = self._score_waiting, max(_LEAST_REST_SECONDS, time.thread_time() - began, for_the_file)

    def _warm_up(self) -> None:
        """Load the dictionaries and models while the learners read the instructions."""
        with self._project.lock:
            ids = {sentence.id for sentence in given_test(self._project).counted}
            sheets = [sheet for sheet in self._project.included if sheet.item.id in ids]
        score_texts((sheet, " ".join(reversed(sheet.item.stimulus.split()))) for sheet in sheets[:1])
        with self._project.lock:
            if not self._stopped.is_set():
                # Searching all that has been loaded for garbage would halt every learner for 100 ms at a time.
                gc.freeze()

    def _score_waiting(self) -> None:
        project = self._project
        with project.lock:
            waiting, sheets = arrivals.waiting(project.store), project.sheets
        trials, items = {arrival.trial for arrival in waiting}, {arrival.item for arrival in waiting}
        scores: dict[Scoring, ImitationScore] = {}
        try:
            for sheet in (sheets[item] for item in items & sheets.keys() if not sheets[item].prepared):
                project.prepare_sheet(sheet)
            if not self._oral:
                scores = score_texts((sheets[own.item], own.text) for own in waiting if own.item in sheets)
        finally:
            with project.lock:
                if not self._stopped.is_set():
                    began = time.monotonic()
                    self._enter(trials, scores)
                    self._file_seconds = time.monotonic() - began
                    if trials and self._oral and self._hear:
                        self._hear()

    def _enter(self, trials: set[int], scores: Mapping[Scoring, ImitationScore]) -> None:
        project, before = self._project, self._project.sheets
        project.take_arrivals(trials)
        scored = []
        for sheet in project.unprepared if trials else ():
            earlier = before[sheet.number].prepared
            if not isinstance(earlier, AutomaticScores):
                continue
            new = {
                key: Scoring.of(sheet, text) for key, text in sheet.inputs.texts.items() if key not in earlier.scores
            }
            known = {key: scores[scoring] for key, scoring in new.items() if scoring and scoring in scores}
            earlier.scores.add(known.items())
            if len(known) == len(new):
                scored.append(sheet)
        if scored:
            with project.store.transaction():
                project.save_caches(before[sheet.number] for sheet in scored)
        for sheet in scored:
            project.prepare_sheet(sheet)
