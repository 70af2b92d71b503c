"""Measure how well the imitation scorers agree with people's scores and with labels.

The weights were fitted to `weit_real` too: scripts/fit_imitation.py has its cross-validated figures.
The scorer `paper-rules` needs the extra `research`.
"""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rotstift import score_imitations
from rotstift.stats.agreement import per_score, qwk

from support.corpora import SHIPPED, argument_parser, parse_options
from support.markdown import share, show

SCORERS = ("paper-rules", "rules", "hybrid")
SCORES = range(5)
LEAST_GRAMMATICAL_SCORE = 3
DOUBTFUL_BELOW = 0.8


class Scored(NamedTuple):
    """Each row's label from the file, and the scorer's score and confidence."""

    labels: np.ndarray
    scores: np.ndarray
    confidences: np.ndarray


def score_file(path: Path, label_column: str, scorer: str, language: str = "de") -> Scored:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    results = score_imitations([(row["stimulus"], row["response"]) for row in rows], "weit", language, scorer)
    return Scored(
        labels=np.array([float(row[label_column]) for row in rows]),
        scores=np.array([result.score for result in results], dtype=float),
        confidences=np.array([result.confidence for result in results], dtype=float),
    )


def agreement_row(path: Path, scorer: str) -> list[str]:
    labels, scores, confidences = score_file(path, "score", scorer)
    right = labels == scores
    f1 = per_score(labels, scores, SCORES).f1
    reviewed = right.copy()
    reviewed[np.argsort(confidences, kind="stable")[: len(right) // 10]] = True
    doubtful = confidences < DOUBTFUL_BELOW
    return [
        f"`{path.stem}`",
        f"`{scorer}`",
        share(right.mean()),
        share(qwk(labels, scores)),
        f"{share(f1[2], 2)}, {share(f1[3], 2)}",
        share(reviewed.mean()),
        share(confidences.mean()),
        f"{doubtful.mean():.0%}, with {np.sum(doubtful & ~right)} of {np.sum(~right)} misses",
    ]


def one_edit_row(corpora: Path, language: str, scorer: str) -> list[str]:
    path = corpora / f"one_edit_{language}.csv"
    grammatical, scores, _ = score_file(path, "grammatical", scorer, language)
    passed = scores >= LEAST_GRAMMATICAL_SCORE
    return [
        f"`{path.stem}`",
        f"`{scorer}`",
        share(np.mean(~passed[grammatical == 0])),
        share(np.mean(passed[grammatical == 1])),
    ]


def main() -> None:
    options = parse_options(argument_parser(__doc__))
    corpora = options.data / "imitation"
    scored_files = [corpora / "weit_real.csv"]
    one_edit = [("de", scorer) for scorer in SCORERS]
    if not options.quick:
        one_edit += [(language, scorer) for language in ("en", "es") for scorer in ("rules", "hybrid")]
        scored_files.append(SHIPPED / "weit_fresh_test.csv")
    show(
        "Agreement with the files' scores",
        ["Data", "Scorer", "Accuracy", "QWK", "F1 of scores 2, 3", "Reviewed", "Mean confidence", "Doubtful"],
        [agreement_row(path, scorer) for path in scored_files for scorer in SCORERS],
    )
    show(
        "Pairs that differ in one edit",
        ["Data", "Scorer", "Errors caught", "Correct variants passed"],
        [one_edit_row(corpora, language, scorer) for language, scorer in one_edit],
    )


if __name__ == "__main__":
    main()
