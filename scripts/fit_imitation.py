"""Rebuild a language's weights in src/rotstift/imitation/score/, after cross-validating the German fit by item.

usage: python scripts/fit_imitation.py DATA_FOLDER [--dry-run]
       python scripts/fit_imitation.py CACHE_FOLDER en|es
"""

import argparse
import json
from pathlib import Path

import numpy as np
from fit_grammar_examples import FINE, SENSELESS

from rotstift.imitation import load_rubric
from rotstift.imitation.judge import Judgement
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.fitting import RatedResponse, fit_language, fit_rated, prepare_rated
from rotstift.imitation.score.judge_queries import as_evidence
from rotstift.imitation.score.pipeline import decide
from rotstift.imitation.score.weights import MEASURED_LANGUAGE, Weights, shipped_weights, weights_file
from rotstift.models import MASKED_MODELS
from rotstift.stats.agreement import per_score, qwk
from rotstift.tables import read_responses

SHIPPED = Path(__file__).parent.parent / "benchmarks" / "data"
SIMULATED = ("weit_simulated.csv", "weit_messy.csv", "weit_fresh_fit.csv")
REAL = "weit_real.csv"
FOLDS = 5
DOUBTFUL_BELOW = 0.8
HEADER = (
    "# Log-odds for the rubric's questions, written by scripts/fit_imitation.py. priors.toml explains the tables.\n"
)
GERMAN_SOURCES = f"""\
# Fitted to 100 real German responses with one person's scores ({REAL}, from github.com/mihail95/SprachKompMess),
# and to simulated, model-labelled ones in benchmarks/data: {", ".join(SIMULATED)}.
# The judged_ tables hold where the language model was asked; `judge` multiplies its log-odds.
"""
OTHER_SOURCES = """\
# Fitted to the real and the model-labelled changes that judge/{}.json names. weights.toml has the other tables.
"""


def agreement(gold: np.ndarray, scores: np.ndarray, confidence: np.ndarray) -> str:
    right, doubtful = gold == scores, confidence < DOUBTFUL_BELOW
    f1 = per_score(gold, scores, load_rubric("weit").scale.grades).f1
    return (
        f"accuracy {right.mean():.3f}  QWK {qwk(gold, scores):.3f}  F1 of 2 and 3 {f1[2]:.2f} {f1[3]:.2f}  "
        f"mean confidence {confidence.mean():.3f}  doubtful {doubtful.mean():.2f}, "
        f"with {np.sum(doubtful & ~right)} of {np.sum(~right)} misses"
    )


def cross_validate(responses: list[RatedResponse], sources: np.ndarray) -> None:
    """Print each file's figures, by weights that were fitted without any file's responses to the same stimulus."""
    # The stimuli of the real responses come first, so that each has a fold of its own.
    stimuli = list(dict.fromkeys(rated.analysis.stimulus.text for rated in responses))
    folds = [stimuli.index(rated.analysis.stimulus.text) % FOLDS for rated in responses]
    fitted = []
    for fold in range(FOLDS):
        weights = fit_rated([rated for rated, own in zip(responses, folds, strict=True) if own != fold])
        fitted.append(Weigher({**weights, "noise": {**weights["noise"], "unmeasured": 0.0}}, load_rubric("weit")))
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
        for name in (REAL, *SIMULATED):
            rows = sources == name
            print(f"{name:<20}{scorer:<7} {agreement(gold[rows], scores[rows], confidence[rows])}")


def german_responses(data: Path) -> tuple[list[RatedResponse], np.ndarray]:
    """Return the scored responses, and the name of each one's file."""
    files = [data / "imitation" / REAL, *(SHIPPED / name for name in SIMULATED)]
    rows = [(file.name, response) for file in files for response in read_responses(file)]
    pairs = [(response.stimulus, response.text) for _, response in rows]
    prepared = prepare_rated(pairs, [response.score for _, response in rows], use_model=True)
    names = [name for name, _ in rows]
    return [rated._replace(by_person=name == REAL) for rated, name in zip(prepared, names, strict=True)], np.array(
        names
    )


def judged_changes(judged: Path, language: str, *, senseless: bool) -> list[RatedResponse]:
    """Return the labelled changes that the rubric takes for one deviation: 3 if that is correct, and otherwise 2.

    Each has the evidence of a judge that was fitted without its sentence.
    """
    rows = json.loads((judged / f"{language}-judged.json").read_text(encoding="utf-8"))
    rows = [row for row in rows if (row["label"] == SENSELESS) == senseless]
    pairs = [(row["stimulus"], row["changed"]) for row in rows]
    prepared = prepare_rated(pairs, [3 if row["label"] == FINE else 2 for row in rows], language, use_model=False)
    return [
        rated._replace(evidence={0: as_evidence(Judgement(*row["judgement"]))})
        for rated, row in zip(prepared, rows, strict=True)
        if len(rated.analysis.changes) == 1 and not rated.analysis.certain_changes and not rated.analysis.loss
    ]


def write(weights: Weights, language: str) -> None:
    tables = (
        f"\n[{topic}]\n" + "".join(f"{json.dumps(name)} = {weight:.2f}\n" for name, weight in table.items())
        for topic, table in weights.items()
    )
    sources = GERMAN_SOURCES if language == MEASURED_LANGUAGE else OTHER_SOURCES.format(language)
    weights_file(language).write_text(HEADER + sources + "".join(tables), encoding="utf-8", newline="\n")
    shipped_weights(language)  # Refuses a file that lacks a type of change.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "data", type=Path, help="for German, the folder that holds imitation/; else fit_grammar.py's cache"
    )
    parser.add_argument("language", choices=MASKED_MODELS, nargs="?", default=MEASURED_LANGUAGE)
    parser.add_argument("--dry-run", action="store_true", help="write nothing")
    arguments = parser.parse_args()
    if arguments.language == MEASURED_LANGUAGE:
        responses, sources = german_responses(arguments.data)
        cross_validate(responses, sources)
        weights = fit_rated(responses)
    else:
        both = (judged_changes(arguments.data, arguments.language, senseless=which) for which in (False, True))
        weights = fit_language(*both, shipped_weights())
    if not arguments.dry_run:
        write(weights, arguments.language)


if __name__ == "__main__":
    main()
