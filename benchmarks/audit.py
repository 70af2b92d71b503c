"""Measure how often the audit's bound holds, by auditing the corpora again and again against their gold grades.

A run draws blind samples until one passes. After a failure, the sampled answers stay corrected, and each question
with an error in the sample gets a quarter more decisions. A run holds if none of its bounds exceeds the true accuracy.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from rotstift.stats.audit import audit_bound, plan_audit

from support.corpora import STAND_IN_ANSWERS, argument_parser, parse_options
from support.markdown import show
from support.simulated_sitting import SimulatedItem, StoredEncoder, imitations, short_answers

TARGET = 0.95
FEWEST_FURTHER_DECISIONS = 10
ANSWERS = ("powergrading", "sails_learners", "saf_microjob_de", "beetle", "scaa_hi")
IMITATIONS = {"weit_simulated": ("weit", "de"), "ortega_es": ("ortega", "es")}

plan, bound = cache(plan_audit), cache(audit_bound)


class History:
    """A question after each decision in its grader's order. A state is (wrong, unchecked, doubt) per response."""

    def __init__(self, question: SimulatedItem) -> None:
        self.question, self._states = question, []
        self._keep()
        while not question.grader.done(TARGET) and question.decide():
            self._keep()
        self.stop = question.decisions

    def after(self, decisions: int) -> np.ndarray:
        while decisions >= len(self._states) and self.question.decide():
            self._keep()
        return self._states[min(decisions, len(self._states) - 1)]

    def _keep(self) -> None:
        question = self.question
        unchecked = ~question.decided[question.answers]
        wrong = (question.grades() != question.gold) & unchecked
        self._states.append(np.array([wrong, unchecked, 1 - question.grader.confidences()], dtype=np.float32))


@dataclass(frozen=True)
class Run:
    """Audits until one passed. The accuracy and the number of answers are those of the first."""

    accuracy: float
    first_answers: int
    attempts: int
    held: bool


def audit(histories: list[History], decisions: np.ndarray, trusting: bool, random: np.random.Generator) -> Run:
    """Audit the questions after these numbers of decisions, until an audit passes.

    `trusting` plans as if the grades were excellent, which gives the smallest samples and the most repeats.
    """
    items = np.concatenate([np.full(len(one.question.gold), number) for number, one in enumerate(histories)])
    answers = items * len(items) + np.concatenate([one.question.answers for one in histories])
    audited, decisions = np.zeros(len(items), dtype=bool), decisions.copy()
    accuracies, answer_counts, held = [], [], True
    while True:
        wrong, unchecked, doubt = (
            np.hstack([one.after(made) for one, made in zip(histories, decisions, strict=True)]) * ~audited
        )
        pool, attempt = np.flatnonzero(unchecked), len(accuracies) + 1
        expected_errors = 0 if trusting else np.ceil(doubt.sum())
        size = plan(len(items), len(pool), TARGET, attempt, expected_errors=expected_errors).size
        sample = random.choice(pool, size, replace=False)
        claim = bound(len(items), len(pool), size, int(wrong[sample].sum()), attempt)
        accuracy = (len(items) - int(wrong.sum())) / len(items)
        accuracies.append(accuracy)
        answer_counts.append(len(set(answers[sample])))
        held = held and claim <= accuracy
        if claim >= TARGET:
            return Run(accuracies[0], answer_counts[0], attempt, held)
        audited |= np.isin(answers, answers[sample])
        faulty = np.unique(items[sample[wrong[sample] > 0]])
        decisions[faulty] += np.maximum(FEWEST_FURTHER_DECISIONS, decisions[faulty] // 4)


def just_short(histories: list[History]) -> np.ndarray:
    """Take decisions back until the true accuracy is below the target, where a false claim is likeliest."""
    decisions = np.array([one.stop for one in histories])
    errors = np.array([one.after(one.stop)[0].sum() for one in histories])
    tolerated = (1 - TARGET) * sum(len(one.question.gold) for one in histories)
    while errors.sum() <= tolerated and decisions.any():
        back = decisions.argmax()
        decisions[back] -= 1
        errors[back] = histories[back].after(decisions[back])[0].sum()
    return decisions


def row(name: str, histories: list[History], runs: int, random: np.random.Generator) -> list[str]:
    stops, early = np.array([one.stop for one in histories]), just_short(histories)
    picks = np.arange(runs) % len(histories)
    of_sitting = [audit(histories, stops, False, random) for _ in picks]
    of_question = [audit([histories[pick]], stops[[pick]], False, random) for pick in picks]
    of_short_sitting = [audit(histories, early, True, random) for _ in picks]
    return [
        name,
        f"{np.mean([run.accuracy for run in of_sitting]):.1%}",
        f"{np.mean([run.first_answers for run in of_sitting]):.0f}",
        f"{np.mean([run.attempts == 1 for run in of_sitting]):.1%}",
        *(f"{np.mean([run.held for run in group]):.1%}" for group in (of_sitting, of_question, of_short_sitting)),
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpora", nargs="+", default=[*ANSWERS, *IMITATIONS])
    parser.add_argument("--cache", type=Path, help="a folder in which to keep embeddings")
    parser.add_argument("--runs", type=int, default=1000)
    options = parse_options(parser, corpora=[STAND_IN_ANSWERS, "weit_simulated"], runs=5)
    encoder, random = StoredEncoder(options.cache), np.random.default_rng(0)
    rows = []
    for name in options.corpora:
        if name in IMITATIONS:
            questions = imitations(options.data / "imitation" / f"{name}.csv", *IMITATIONS[name])
        else:
            questions = short_answers(options.data / "answers" / f"{name}.csv", encoder)
        rows.append(row(name, list(map(History, questions)), options.runs, random))
    headers = ["Corpus", "True accuracy when done", "Answers in the first audit", "Passed at once"]
    show(f"{options.runs:,} runs per figure", [*headers, "Held: sitting", "One question", "Just short"], rows)


if __name__ == "__main__":
    main()
