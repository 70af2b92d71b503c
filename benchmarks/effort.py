"""Measure how much grading each method needs on the short-answer corpora, as `rotstift simulate` does for one."""

from collections import defaultdict
from statistics import geometric_mean

from rotstift import read_sitting
from rotstift.experiments.corpus import graded_corpus
from rotstift.experiments.effort import EffortSettings, simulate_effort

from support.corpora import answer_files, argument_parser, parse_options
from support.markdown import show

FIGURES = ("effort90", "effort95", "accuracy_at_40", "stop_effort", "stop_accuracy", "stopped_below_90")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--method", nargs="+", default=["adaptive", "paper"], help="as for rotstift simulate")
    parser.add_argument("--no-embeddings", action="store_true")
    parser.add_argument("--all-responses", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parse_options(parser)
    settings = EffortSettings(
        embeddings=not options.no_embeddings, all_responses=options.all_responses, seed=options.seed
    )
    rows, efforts = [], defaultdict(list)
    for path in answer_files(options.data):
        sitting = read_sitting(path)
        simulation = simulate_effort(graded_corpus(sitting.responses, sitting.items), options.method, settings)
        for name, method in simulation.methods.items():
            figures = method.to_json()
            efforts[name].append(figures["effort90"])
            # A method without a stop rule has no figures for the stop.
            rows.append([path.stem, name, *(figures.get(figure, "") for figure in FIGURES)])
    show("Effort, in percent of the distinct answers", ["Corpus", "Method", *FIGURES], rows)
    first, *others = options.method
    for name in others:
        gain = geometric_mean(efforts[name]) / geometric_mean(efforts[first])
        print(f"For 90% accuracy, {name} needs {gain:.2f} times the effort of {first} (geometric mean).")


if __name__ == "__main__":
    main()
