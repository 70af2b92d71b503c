"""Measure the audit's length and how often its bound holds, by auditing the corpora again and again.

A run audits against the gold grades until one audit passes, and holds if none of its bounds exceeds the true accuracy.
The same cases are also audited with samples of a fixed size, as `plan_audit` plans them.
"""

from functools import partial
from pathlib import Path

import numpy as np

from support.corpora import STAND_IN_ANSWERS, argument_parser, parse_options
from support.markdown import show
from support.simulated_audit import TARGET, History, audit, fixed_size, sequential
from support.simulated_sitting import StoredEncoder, imitations, short_answers

ANSWERS = ("powergrading", "sails_learners", "saf_microjob_de", "beetle", "scaa_hi")
IMITATIONS = {"weit_simulated": ("weit", "de"), "ortega_es": ("ortega", "es")}


def just_short(histories: list[History]) -> np.ndarray:
    """Take decisions back until the true accuracy is below the target, where a false claim is likeliest."""
    decisions = np.array([one.stop for one in histories])
    errors = np.array([one.counts @ one.after(one.stop)[0] for one in histories])
    tolerated = (1 - TARGET) * sum(one.counts.sum() for one in histories)
    while errors.sum() <= tolerated and decisions.any():
        back = decisions.argmax()
        decisions[back] -= 1
        errors[back] = histories[back].counts @ histories[back].after(decisions[back])[0]
    return decisions


def measure(
    histories: list[History], runs: int, random: np.random.Generator
) -> tuple[list[str], list[str], np.ndarray]:
    """Return a corpus's cells in the two tables, and its answers as shares of those of a fixed size."""
    stops, early = np.array([one.stop for one in histories]), just_short(histories)
    picks = np.arange(runs) % len(histories)
    of_sitting, fixed = (
        [audit(histories, stops, design, random) for _ in picks] for design in (sequential, fixed_size)
    )
    of_question = [audit([histories[pick]], stops[[pick]], sequential, random) for pick in picks]
    short = [audit(histories, early, sequential, random) for _ in picks]
    going_on = [audit(histories, early, partial(sequential, patient=True), random) for _ in picks]
    now, before = (
        np.mean([(run.answers[0], sum(run.answers) + run.graded - stops.sum()) for run in group], axis=0)
        for group in (of_sitting, fixed)
    )
    shares = now / np.maximum(before, 1)
    lengths = [
        f"{of_sitting[0].accuracy:.1%}",
        *(f"{now[at]:.0f} of {before[at]:.0f}: {shares[at]:.0%}" for at in range(2)),
        f"{np.mean([len(run.answers) == 1 for run in of_sitting]):.1%}",
    ]
    held = [f"{np.mean([run.held for run in group]):.1%}" for group in (of_sitting, of_question, short, going_on)]
    return lengths, held, shares


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpora", nargs="+", default=[*ANSWERS, *IMITATIONS])
    parser.add_argument("--cache", type=Path, help="a folder in which to keep embeddings")
    parser.add_argument("--runs", type=int, default=1000)
    options = parse_options(parser, corpora=[STAND_IN_ANSWERS, "weit_simulated"], runs=5)
    encoder, random = StoredEncoder(options.cache), np.random.default_rng(0)
    lengths, held, shares = [], [], []
    for name in options.corpora:
        if name in IMITATIONS:
            questions = imitations(options.data / "imitation" / f"{name}.csv", *IMITATIONS[name])
        else:
            questions = short_answers(options.data / "answers" / f"{name}.csv", encoder)
        length_cells, held_cells, share = measure(list(map(History, questions)), options.runs, random)
        lengths.append([name, *length_cells])
        held.append([name, *held_cells])
        shares.append(share)
    lengths.append(["Mean", "", *(f"{share:.0%}" for share in np.mean(shares, axis=0)), ""])
    headers = ["Corpus", "True accuracy when done", "First audit", "All decisions until one passes", "Passed at once"]
    show(f"Answers, beside those of a fixed size; {options.runs:,} runs per figure", headers, lengths)
    show(
        "Runs in which every bound held",
        ["Corpus", "Sitting", "One question", "Just short", "Just short, going on"],
        held,
    )


if __name__ == "__main__":
    main()
