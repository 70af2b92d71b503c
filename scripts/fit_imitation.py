"""Rebuild src/rotstift/imitation/score/weights.toml, after cross-validating the fit by item.

usage: python scripts/fit_imitation.py [--dry-run]
"""

import argparse
import json
from pathlib import Path

import numpy as np

from rotstift.imitation import load_rubric
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.fitting import RatedResponse, fit_rated, prepare_rated
from rotstift.imitation.score.pipeline import decide
from rotstift.imitation.score.weights import Weights, parse_weights
from rotstift.stats.agreement import per_score, qwk
from rotstift.tables import read_responses

ROOT = Path(__file__).parent.parent
FILES = ("weit_simulated.csv", "weit_fresh_fit.csv")
FOLDS = 5
HEADER = f"""\
# Log-odds for the rubric's questions, written by scripts/fit_imitation.py. priors.toml explains the tables.
# Fitted to simulated, model-labelled German responses: {" and ".join(FILES)} in benchmarks/data.
# The judged_ tables hold where the language model was asked; `judge` multiplies its log-odds.
"""


def agreement(gold: np.ndarray, scores: np.ndarray, confidence: np.ndarray) -> str:
    right = gold == scores
    reviewed = right.copy()
    reviewed[np.argsort(confidence, kind="stable")[: len(right) // 10]] = True
    f1 = per_score(gold, scores, load_rubric("weit").scale.grades).f1
    return (
        f"accuracy {right.mean():.3f}  QWK {qwk(gold, scores):.3f}  F1 of 2 and 3 {f1[2]:.3f} {f1[3]:.3f}  "
        f"after review of a tenth {reviewed.mean():.3f}  mean confidence {confidence.mean():.3f}"
    )


def cross_validate(responses: list[RatedResponse], sources: np.ndarray) -> None:
    stimuli = list(dict.fromkeys(rated.analysis.stimulus.text for rated in responses))
    folds = [stimuli.index(rated.analysis.stimulus.text) % FOLDS for rated in responses]
    fitted = [
        Weigher(
            fit_rated([rated for rated, own in zip(responses, folds, strict=True) if own != fold]), load_rubric("weit")
        )
        for fold in range(FOLDS)
    ]
    gold = np.array([rated.score for rated in responses])
    print("Cross-validated by item")
    for scorer in ("rules", "hybrid"):
        results = [
            decide(rated.analysis, rated.evidence, fitted[fold])
            if scorer == "hybrid"
            else decide(rated.unjudged, {}, fitted[fold])
            for rated, fold in zip(responses, folds, strict=True)
        ]
        scores, confidence = np.array([(result.score, result.confidence) for result in results]).T
        for name in FILES:
            rows = sources == name
            print(f"{name:<20}{scorer:<7} {agreement(gold[rows], scores[rows], confidence[rows])}")


def as_toml(weights: Weights) -> str:
    tables = (
        f"\n[{topic}]\n" + "".join(f"{json.dumps(name)} = {weight:.2f}\n" for name, weight in table.items())
        for topic, table in weights.items()
    )
    text = HEADER + "".join(tables)
    parse_weights(text)  # Refuses a file that lacks a type of change.
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dry-run", action="store_true", help="only cross-validate")
    arguments = parser.parse_args()
    rows = [(name, response) for name in FILES for response in read_responses(ROOT / "benchmarks" / "data" / name)]
    pairs = [(response.stimulus, response.text) for _, response in rows]
    responses = prepare_rated(pairs, [response.score for _, response in rows], use_model=True)
    cross_validate(responses, np.array([name for name, _ in rows]))
    if not arguments.dry_run:
        target = ROOT / "src" / "rotstift" / "imitation" / "score" / "weights.toml"
        target.write_text(as_toml(fit_rated(responses)), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
