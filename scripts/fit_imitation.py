"""Rebuild src/rotstift/imitation/score/weights.toml, after cross-validating the fit by item.

usage: python scripts/fit_imitation.py [--dry-run]
"""

import argparse
import json
import runpy
from pathlib import Path

import numpy as np

from rotstift.imitation import load_rubric
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.features import Weights
from rotstift.imitation.score.fitting import Case, fit_cases, prepare_cases
from rotstift.imitation.score.pipeline import decide
from rotstift.tables import read_responses

ROOT = Path(__file__).parent.parent
FILES = ("weit_simulated.csv", "weit_fresh_fit.csv")
FOLDS = 5
HEADER = f"""\
# Log-odds for the rubric's questions, written by scripts/fit_imitation.py. priors.toml explains the tables.
# Fitted to simulated, model-labelled German responses: {" and ".join(FILES)} in benchmarks/data.
# The judged_ tables hold where the language model was asked; `judge` multiplies its log-odds.
"""


def cross_validate(cases: list[Case], sources: np.ndarray) -> None:
    stimuli = list(dict.fromkeys(case.analysis.stimulus.text for case in cases))
    folds = [stimuli.index(case.analysis.stimulus.text) % FOLDS for case in cases]
    fitted = [
        Weigher(fit_cases([c for c, own in zip(cases, folds, strict=True) if own != fold]), load_rubric("weit"))
        for fold in range(FOLDS)
    ]
    agreement = runpy.run_path(str(ROOT / "benchmarks" / "imitation_accuracy.py"))["agreement"]
    gold = np.array([case.score for case in cases])
    print("Cross-validated by item")
    for scorer in ("rules", "hybrid"):
        results = [
            decide(*((case.analysis, case.evidence) if scorer == "hybrid" else (case.unjudged, {})), fitted[fold])
            for case, fold in zip(cases, folds, strict=True)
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
    return HEADER + "".join(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dry-run", action="store_true", help="only cross-validate")
    arguments = parser.parse_args()
    rows = [(name, response) for name in FILES for response in read_responses(ROOT / "benchmarks" / "data" / name)]
    cases = prepare_cases([(r.stimulus, r.text) for _, r in rows], [r.score for _, r in rows], use_model=True)
    cross_validate(cases, np.array([name for name, _ in rows]))
    if not arguments.dry_run:
        target = ROOT / "src" / "rotstift" / "imitation" / "score" / "weights.toml"
        target.write_text(as_toml(fit_cases(cases)), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
