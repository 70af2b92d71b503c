"""How well the imitation scorers agree with labels that nothing was fitted to.

usage: python benchmarks/imitation_accuracy.py [FOLDER]     FOLDER may hold one_edit_de.csv
"""

import argparse
from pathlib import Path

import numpy as np

from rotstift import score_imitations
from rotstift.stats.agreement import per_score, qwk
from rotstift.tables import read_table


def scored(path: Path, label: str, scorer: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    table = read_table(path)
    pairs = zip(table.column("stimulus"), table.column("response"), strict=True)
    results = score_imitations(pairs, language="de", scorer=scorer)
    scores, confidence = np.array([(result.score, result.confidence) for result in results]).T
    return np.array(table.grades(label)), scores, confidence


def agreement(gold: np.ndarray, scores: np.ndarray, confidence: np.ndarray) -> str:
    right = gold == scores
    reviewed = right.copy()
    reviewed[np.argsort(confidence, kind="stable")[: len(right) // 10]] = True
    f1 = per_score(gold, scores, range(5)).f1
    return (
        f"accuracy {right.mean():.3f}  QWK {qwk(gold, scores):.3f}  F1 of 2 and 3 {f1[2]:.3f} {f1[3]:.3f}  "
        f"after review of a tenth {reviewed.mean():.3f}  mean confidence {confidence.mean():.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    for scorer in ("rules", "hybrid"):
        fresh = scored(Path(__file__).parent / "data" / "weit_fresh_test.csv", "score", scorer)
        print(f"weit_fresh_test  {scorer:<7} {agreement(*fresh)}")
        if folder:
            grammatical, scores, _ = scored(folder / "one_edit_de.csv", "grammatical", scorer)
            caught, passed = (scores[grammatical == 0] <= 2).mean(), (scores[grammatical == 1] >= 3).mean()
            print(f"one_edit_de      {scorer:<7} errors caught {caught:.3f}  variants passed {passed:.3f}")


if __name__ == "__main__":
    main()
