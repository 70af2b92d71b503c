"""The experiment of Chifligarov et al. (2025, section 5): their Tables 3 to 5 and confusion matrices."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.experiments.curves import rounded
from rotstift.experiments.development_stimuli import development_corpora
from rotstift.experiments.fine_tuning import Training
from rotstift.experiments.settings import SCORERS, TrainingSettings
from rotstift.experiments.split import Split, pairs_of, paper_split, scored_imitations
from rotstift.experiments.training import model_for, with_encoder
from rotstift.files import scratch_folder
from rotstift.imitation import ImitationScore, Rubric, load_rubric, score_imitations
from rotstift.imitation.api import check_language, check_scorer, stimulus_languages
from rotstift.imitation.baselines import paper_rules
from rotstift.imitation.score.fitting import fit_weights
from rotstift.imitation.score.pipeline import judge_for
from rotstift.imitation.score.pipeline import score as score_with_weights
from rotstift.messages import Message
from rotstift.records import Progress, Response
from rotstift.stats import agreement
from rotstift.stats.arrays import Floats, Indices

TEST_SETS = ("known", "unknown", "combined")
MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True, slots=True)
class ScorerRun:
    """One scorer's scores of `Split.test`, and how it was prepared.

    `developed_on` names our development corpora that share a test stimulus; `refitted` says whether the scorer's
    weights were therefore fitted anew, on the training set.
    """

    scores: Floats
    developed_on: tuple[str, ...] = ()
    refitted: bool = False
    threshold: float | None = None
    training: Training | None = None


class Overlap(NamedTuple):
    """A row of Table 4: in how many responses each of two scorers is right."""

    both_right: int
    only_first: int
    only_second: int
    same_wrong: int
    all_differ: int


@dataclass(frozen=True, slots=True)
class ImitationExperiment:
    """The results of `run_imitation`, from which the methods derive the paper's tables."""

    rubric: Rubric
    language: str
    split: Split
    runs: dict[str, ScorerRun]
    left_out: tuple[Message, ...]

    @property
    def gold(self) -> Floats:
        return _gold(self.split.test)

    def accuracy_and_qwk(self, scorer: str, test_set: str = "combined") -> tuple[float, float]:
        """Return Table 3's figures for a scorer on one of TEST_SETS."""
        known = len(self.split.known)
        part = {"known": slice(known), "unknown": slice(known, None), "combined": slice(None)}[test_set]
        gold, scores = self.gold[part], self.runs[scorer].scores[part]
        return agreement.accuracy(gold, scores), agreement.qwk(gold, scores, self.rubric.scale)

    def accuracy_interval(self, scorer: str) -> tuple[float, float]:
        """Return Wilson's 95% interval of the accuracy on the combined test set."""
        from scipy.stats import binomtest

        right = self.runs[scorer].scores == self.gold
        low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
        return float(low), float(high)

    def overlaps(self) -> dict[tuple[str, str], Overlap]:
        """Return Table 4, with a row for each pair of scorers."""
        return {
            (first, second): _overlap(self.gold, self.runs[first].scores, self.runs[second].scores)
            for first, second in combinations(self.runs, 2)
        }

    def confusion(self, scorer: str) -> Indices:
        return agreement.confusion(self.gold, self.runs[scorer].scores, self.rubric.scale)

    def per_score(self, scorer: str, measure: str) -> Floats:
        """Return a row of Table 5: one of MEASURES for each score, its macro average, and its weighted average.

        A score that the scorer never gives has no precision, which counts as 0 in the averages.
        """
        figures = agreement.PerScore.of(self.confusion(scorer))
        values, present = figures.measures()[measure], ~np.isnan(figures.f1)
        counted = np.nan_to_num(values)
        return np.array([*values, counted[present].mean(), np.average(counted, weights=figures.support)])

    def to_json(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "scale": self.rubric.scale.grades,
            "split": {name: len(part) for name, part in self.split.parts().items()},
            "unknown_items": self.split.unknown_items,
            "left_out": list(map(str, self.left_out)),
            "scorers": {name: self._scorer_json(name) for name in self.runs},
            "overlaps": [{"scorers": pair, **counts._asdict()} for pair, counts in self.overlaps().items()],
        }

    def _scorer_json(self, name: str) -> dict[str, Any]:
        run = self.runs[name]
        figures: dict[str, Any] = {}
        for test_set in TEST_SETS:
            accuracy, qwk = map(rounded, self.accuracy_and_qwk(name, test_set))
            figures[test_set] = {"accuracy": accuracy, "qwk": qwk}
        for measure in MEASURES:
            *values, macro, weighted = map(rounded, self.per_score(name, measure).tolist())
            figures[measure] = {"per_score": values, "macro": macro, "weighted": weighted}
        return figures | {
            "confusion": self.confusion(name).tolist(),
            "developed_on": run.developed_on,
            "refitted": run.refitted,
            "threshold": run.threshold,
            "training": run.training and asdict(run.training),
        }


def run_imitation(
    responses: Sequence[Response],
    scorers: Sequence[str] | None = None,
    rubric: str | Path | Rubric = "weit",
    language: str | None = None,
    *,
    unknown_items: Sequence[str] = (),
    refit: bool = True,
    settings: TrainingSettings = TrainingSettings(),  # noqa: B008 (frozen)
    models: str | Path | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> ImitationExperiment:
    """Split the scored responses as the paper did, and test each scorer; by default, all that suit the rubric.

    Without a `language`, it is found from the stimuli.
    The seed of `settings` also draws the split. Trained models are kept in the folder `models`, if one is given, and
    are used again from there. `progress` gets the scorer's name, the work done and the total. With `refit`, our
    scorers are fitted anew on the training set where their shipped weights have met a test stimulus.
    """
    rubric = load_rubric(rubric)
    usable, left_out = scored_imitations(responses, rubric)
    if language:
        language = check_language(rubric, language)
    else:
        language = one_language(stimulus_languages(pairs_of(usable), rubric).values())
    names = _chosen(scorers, rubric, language)
    split = paper_split(usable, rubric, language, unknown_items, settings.seed)
    runs = {}
    with scratch_folder() as scratch:
        # Training comes last, so that a missing library or model does not show only after it.
        for name in sorted(names, key=lambda name: name.startswith("neural")):
            advance = partial(progress, name) if progress else None
            if name.startswith("neural"):
                own = replace(with_encoder(settings, [language]), weighted=name == "neural")
                folder = model_for(split, rubric.scale, own, Path(models or scratch), advance)
                scores = score_imitations(pairs_of(split.test), rubric, language, "neural", model=folder)
                runs[name] = ScorerRun(_values(scores), training=Training.read(folder))
            elif name.startswith("paper-rules"):
                runs[name] = _run_paper_rules(name, split, rubric, language, advance)
            else:
                runs[name] = _run_ours(name, split, rubric, language, refit)
    return ImitationExperiment(rubric, language, split, {name: runs[name] for name in names}, left_out)


def one_language(codes: Iterable[str]) -> str:
    """Return the language that all of an experiment's stimuli share, and refuse several."""
    first, *others = sorted(set(codes))
    if others:
        raise InputError(
            "The stimuli are in several languages: {codes}. Run the experiment on one at a time.",
            codes=", ".join([first, *others]),
        )
    return first


def _chosen(scorers: Sequence[str] | None, rubric: Rubric, language: str) -> list[str]:
    if not scorers:
        return [name for name in SCORERS if not name.startswith("paper-rules") or paper_rules.suits(rubric, language)]
    for name in scorers:
        check_scorer(name, SCORERS)
    return list(dict.fromkeys(scorers))


def _run_ours(name: str, split: Split, rubric: Rubric, language: str, refit: bool) -> ScorerRun:
    """Score the test set with `rules` or `hybrid`, refitted on the training set if they have met a test stimulus."""
    corpora = development_corpora(response.stimulus for response in split.test)
    # Only German responses scored by the shipped WEIT rubric can be fitted to.
    if not (corpora and refit and rubric is load_rubric("weit") and language == "de"):
        return ScorerRun(_values(score_imitations(pairs_of(split.test), rubric, language, name)), corpora)
    judge = judge_for(rubric, language) if name == "hybrid" else None
    weights = fit_weights(pairs_of(split.training), _gold(split.training).tolist(), use_model=judge is not None)
    scores = score_with_weights(pairs_of(split.test), rubric, language, judge, weights=weights)
    return ScorerRun(_values(scores), corpora, refitted=True)


def _run_paper_rules(name: str, split: Split, rubric: Rubric, language: str, progress: Progress | None) -> ScorerRun:
    threshold = paper_rules.SIMILARITY
    if name == "paper-rules-tuned":
        gold = _gold(split.training).tolist()
        threshold = paper_rules.tune_threshold(pairs_of(split.training), gold, rubric, language, progress)
    scores = paper_rules.score(pairs_of(split.test), rubric, language, threshold=threshold)
    return ScorerRun(_values(scores), threshold=threshold)


def _gold(responses: Sequence[Response]) -> Floats:
    return np.array([response.score for response in responses], dtype=float)


def _values(scores: Sequence[ImitationScore]) -> Floats:
    return np.array([result.score for result in scores], dtype=float)


def _overlap(gold: Floats, first: Floats, second: Floats) -> Overlap:
    one, other, alike = first == gold, second == gold, first == second
    cases = (one & other, one & ~other, ~one & other, alike & ~one, ~(one | other | alike))
    return Overlap(*(int(case.sum()) for case in cases))
