"""Measure all decisions up to a passed audit, as a share of the distinct answers, in a first and in a second term.

Each question's responses are dealt at random into two terms, and a corpus's questions are one sitting. A term is graded
until every question is done, and then audited until an audit passes. The second term's graders begin with what a
person decided in the first, its audits included.
"""

from pathlib import Path

import numpy as np

from rotstift import Grader
from rotstift.records import Scale

from support.corpora import Corpus, answer_files, argument_parser, parse_options, read_corpora
from support.markdown import show
from support.simulated_audit import History, Run, audit, sequential
from support.simulated_sitting import SimulatedItem, StoredEncoder

LARGEST_TERM = 300

Examples = list[tuple[str, float]]


def two_terms(corpus: Corpus) -> tuple[Corpus, Corpus]:
    first, second = [], []
    for item, responses in corpus:
        order = np.random.default_rng(1).permutation(len(responses))[: 2 * LARGEST_TERM]
        for term, half in zip((first, second), np.array_split(order, 2), strict=True):
            term.append((item, [responses[index] for index in half]))
    return first, second


def graded(term: Corpus, scale: Scale, earlier: list[Examples], encoder: StoredEncoder) -> list[History]:
    histories = []
    for (item, responses), examples in zip(term, earlier, strict=True):
        texts = [response.text for response in responses]
        grader = Grader(texts, scale, item.question, item.references, item.language, examples=examples, encoder=encoder)
        histories.append(History(SimulatedItem(responses, grader)))
    return histories


def decisions_in(run: Run, term: Corpus, histories: list[History]) -> list[Examples]:
    """Return for each question the answers that a person graded in this run."""
    by_item = np.split(run.decided, np.cumsum([len(one.counts) for one in histories])[:-1])
    return [
        [(responses[index].text, float(one.item.gold[index])) for index in one.item.firsts[decided]]
        for (_, responses), one, decided in zip(term, histories, by_item, strict=True)
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep embeddings")
    parser.add_argument("--runs", type=int, default=100, help="how often each term is audited")
    options = parse_options(parser, runs=3)
    encoder, random = StoredEncoder(options.cache), np.random.default_rng(0)
    rows, shares = [], []
    for path in answer_files(options.data):
        corpus = [(item, responses) for item, responses in read_corpora([path]) if len(responses) > 1]
        scale = Scale.of(response.score for _, responses in corpus for response in responses)
        row, earlier = [path.stem], [[] for _ in corpus]
        for term in two_terms(corpus):
            histories = graded(term, scale, earlier, encoder)
            stops = np.array([one.stop for one in histories])
            runs = [audit(histories, stops, sequential, random) for _ in range(options.runs)]
            distinct = sum(int(one.after(0)[1].sum()) for one in histories)
            grading, auditing = np.mean([(run.graded, sum(run.answers)) for run in runs], axis=0)
            shares.append((grading + auditing) / distinct)
            row += [f"{shares[-1]:.0%}", f"{grading:,.0f} + {auditing:.0f} of {distinct:,}", f"{runs[0].accuracy:.1%}"]
            earlier = decisions_in(runs[0], term, histories)
        rows.append(row)
    first, second = np.reshape(shares, (-1, 2)).mean(axis=0)
    rows.append(["Mean", f"{first:.0%}", "", "", f"{second:.0%}", "", ""])
    details = ["Grading + audit, of distinct answers", "Accuracy when done"]
    show("All decisions up to a passed audit", ["Corpus", "First term", *details, "Second term", *details], rows)


if __name__ == "__main__":
    main()
