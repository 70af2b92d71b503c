"""Fit the weights of the ortega rubric, and print cross-validated agreement with the rater.

usage: python scripts/fit_ortega.py DATA_FOLDER [--write]
"""

import argparse
import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from rotstift.imitation import oral
from rotstift.imitation.oral.evidence import SpokenAttempt, read_attempt, with_meaning
from rotstift.imitation.oral.levels import Weights, level_probabilities
from rotstift.imitation.rubric.model import MEANING_LEVELS, load_rubric
from rotstift.models import sentence_encoder
from rotstift.stats.agreement import qwk

STEPS = MEANING_LEVELS - 1
# A feature has one weight for all steps, and a more heavily penalised one of its own for each.
SHARED_PENALTY, OWN_PENALTY = 2.0, 4.0
# The written transcripts are clearer cases than real ones, and would make the scorer too sure.
SOFTENING = 0.85
HEADER = """\
# Written by scripts/fit_ortega.py. Fitted on 750 Spanish transcripts scored by one rater (the HumanAI AutoEIT sample
# files), and on the model-labelled transcripts in scripts/data/ortega_written.txt.
# The four numbers are for the steps from 0 to 1, 1 to 2, 2 to 3 and 3 to 4. The log-odds of a step are its start,
# less each feature's value times its weight.
"""


def written_rows() -> Iterator[dict[str, str]]:
    for line in (Path(__file__).parent / "data" / "ortega_written.txt").read_text(encoding="utf-8").splitlines():
        if line[2:3] == ":":
            item = {"language": line[:2], "stimulus": line[4:], "item": line, "student": line}
        elif line[:1].isdigit():
            yield from (item | {"score": line[0], "response": response.strip()} for response in line[1:].split("|"))


def fit(attempts: Sequence[SpokenAttempt], scores: np.ndarray) -> Weights:
    """Fit the weights. None is negative, so no change can raise a score."""
    used = [index for index, attempt in enumerate(attempts) if attempt.changes and attempt.ceiling]
    names = list(attempts[used[0]].features)
    features = np.array([[attempts[index].features[name] for name in names] for index in used])
    ceilings = np.array([attempts[index].ceiling for index in used])
    climbed = scores[used, None] > np.arange(STEPS)
    tried = (scores[used, None] >= np.arange(STEPS)) & (ceilings[:, None] > np.arange(STEPS))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        start, (shared, *own) = parameters[:STEPS], parameters[STEPS:].reshape(STEPS + 1, -1)
        log_odds = start - features @ (shared + own).T
        errors = (expit(log_odds) - climbed) * tried
        slopes = -errors.T @ features
        penalty = (SHARED_PENALTY * shared @ shared + OWN_PENALTY * np.square(own).sum()) / 2
        gradient = errors.sum(0), slopes.sum(0) + SHARED_PENALTY * shared, slopes + OWN_PENALTY * np.array(own)
        return ((np.logaddexp(0, log_odds) - climbed * log_odds) * tried).sum() + penalty, np.concatenate(
            gradient, axis=None
        )

    bounds = [(None, None)] * STEPS + [(0, None)] * ((STEPS + 1) * len(names))
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    shared, *own = best[STEPS:].reshape(STEPS + 1, -1)
    rows = (SOFTENING * np.vstack([best[:STEPS], (shared + own).T])).round(2).tolist()
    return dict(zip(["start", *names], rows, strict=True))


def cross_validated(attempts: Sequence[SpokenAttempt], scores: np.ndarray, groups: list[str]) -> np.ndarray:
    probabilities = np.empty((len(attempts), MEANING_LEVELS))
    for train, test in GroupKFold(10).split(scores, groups=groups):
        weights = fit([attempts[index] for index in train], scores[train])
        probabilities[test] = [level_probabilities(attempts[index], weights) for index in test]
    return probabilities


def describe(probabilities: np.ndarray, scores: np.ndarray) -> str:
    predicted, confidence = probabilities.argmax(1), probabilities.max(1)
    right = predicted == scores
    reviewed = right.copy()
    reviewed[np.argsort(confidence)[: len(scores) // 10]] = True
    kappa = qwk(scores, predicted, range(MEANING_LEVELS))
    return (
        f"accuracy {right.mean():.3f}  QWK {kappa:.3f}  mean confidence {confidence.mean():.3f}  "
        f"after reviewing a tenth {reviewed.mean():.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds imitation/ortega_es.csv")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    with (arguments.data / "imitation" / "ortega_es.csv").open(encoding="utf-8", newline="") as file:
        real = [row | {"language": "es"} for row in csv.DictReader(file)]
    rows = [*real, *written_rows()]
    scores = np.array([int(row["score"]) for row in rows])
    plain = [read_attempt(row["stimulus"], row["response"], load_rubric("ortega"), row["language"]) for row in rows]
    text = HEADER
    for scorer, attempts in (("rules", plain), ("hybrid", with_meaning(plain, sentence_encoder()))):
        for column in ("student", "item"):
            probabilities = cross_validated(attempts, scores, [row[column] for row in rows])
            print(f"{scorer:6} real, by {column:7}", describe(probabilities[: len(real)], scores[: len(real)]))
        print(f"{scorer:6} written, by item", describe(probabilities[len(real) :], scores[len(real) :]))
        text += f"\n[{scorer}]\n" + "".join(f"{name} = {row}\n" for name, row in fit(attempts, scores).items())
    if arguments.write:
        Path(oral.__file__).with_name("weights.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
