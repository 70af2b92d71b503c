"""How much grading each method needs on a folder of graded corpora: `rotstift simulate` on each, in one table.

usage: python benchmarks/effort.py FOLDER [--method NAME ...] [--no-embeddings] [--all-responses] [--seed N]
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

from rotstift.experiments.corpus import graded_corpus
from rotstift.experiments.effort import EffortSettings, simulate_effort
from rotstift.experiments.names import METHODS
from rotstift.tables import read_sitting

COLUMNS = ("effort90", "effort95", "accuracy_at_40", "stop_effort", "stop_accuracy", "stopped_below_90")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", nargs="+", choices=METHODS, default=["adaptive", "paper"])
    parser.add_argument("--no-embeddings", action="store_true")
    parser.add_argument("--all-responses", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    settings = EffortSettings(
        embeddings=not options.no_embeddings, all_responses=options.all_responses, seed=options.seed
    )
    efforts = {name: [] for name in options.method}
    print(f"{'corpus':16} {'method':12}", *COLUMNS)
    for file in sorted(options.folder.glob("*.csv")):
        sitting = read_sitting(file)
        simulation = simulate_effort(graded_corpus(sitting.responses, sitting.items), options.method, settings)
        for name, method in simulation.methods.items():
            figures = method.to_json()
            efforts[name].append(figures["effort90"])
            print(f"{file.stem:16} {name:12}", *(f"{figures.get(c, ''):>{len(c)}}" for c in COLUMNS), flush=True)
    first, *others = options.method
    for name in others:
        gain = geometric_mean(efforts[name]) / geometric_mean(efforts[first])
        print(f"For 90% accuracy, {name} needs {gain:.2f} times the effort of {first} (geometric mean).")


if __name__ == "__main__":
    main()
