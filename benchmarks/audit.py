"""Does the audit's bound hold? Audits the corpora again and again, as a project would, against their gold grades.

A run draws blind samples until one passes. After a failure, the sampled answers stay corrected, and each question
with an error in the sample gets a quarter more decisions. A run holds if none of its bounds exceeds the true accuracy.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from simulated_sitting import Question, StoredEncoder, arguments, imitations, percent, short_answers, show

from rotstift.report.page import Number
from rotstift.stats.audit import audit_bound, plan_audit

TARGET = 0.95
RUNS = 1000
ANSWERS = ("powergrading", "sails_learners", "saf_microjob_de", "beetle", "scaa_hi")
IMITATIONS = {"weit_simulated": ("weit", "de"), "ortega_es": ("ortega", "es")}

plan, bound = cache(plan_audit), cache(audit_bound)


class History:
    """A question after each decision in its grader's order. A state is (wrong, unchecked, doubt) per response."""

    def __init__(self, question: Question) -> None:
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
    accuracy: float
    first_answers: int
    attempts: int
    held: bool


def audit(histories: list[History], decisions: np.ndarray, trusting: bool, random: np.random.Generator) -> Run:
    """`trusting` plans as if the grades were excellent, which gives the smallest samples and the most repeats."""
    items = np.concatenate([np.full(len(one.question.gold), number) for number, one in enumerate(histories)])
    answers = items * len(items) + np.concatenate([one.question.answers for one in histories])
    audited, decisions, findings = np.zeros(len(items), dtype=bool), decisions.copy(), []
    while True:
        wrong, unchecked, doubt = (
            np.hstack([one.after(made) for one, made in zip(histories, decisions, strict=True)]) * ~audited
        )
        pool, attempt = np.flatnonzero(unchecked), len(findings) + 1
        size = plan(
            len(items), len(pool), TARGET, attempt, expected_errors=0 if trusting else np.ceil(doubt.sum())
        ).size
        sample = random.choice(pool, size, replace=False)
        claim = bound(len(items), len(pool), size, int(wrong[sample].sum()), attempt)
        accuracy = (len(items) - int(wrong.sum())) / len(items)
        findings.append((accuracy, len(set(answers[sample])), claim <= accuracy))
        if claim >= TARGET:
            return Run(*findings[0][:2], attempt, all(held for *_, held in findings))
        audited |= np.isin(answers, answers[sample])
        faulty = np.unique(items[sample[wrong[sample] > 0]])
        decisions[faulty] += np.maximum(10, decisions[faulty] // 4)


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


def row(name: str, runs: list[Run]) -> list[str | Number]:
    attempts = np.array([run.attempts for run in runs])
    return [
        name,
        percent(np.mean([run.accuracy for run in runs])),
        Number(np.mean([run.first_answers for run in runs]), 0),
        percent(np.mean(attempts == 1)),
        Number(attempts.mean()),
        percent(np.mean([run.held for run in runs])),
    ]


def main() -> None:
    options = arguments(__doc__, [*ANSWERS, *IMITATIONS]).parse_args()
    encoder, random = StoredEncoder(options.cache), np.random.default_rng(0)
    tables = {"The sitting, when every question is done": [], "One question, when it is done": []}
    tables["The sitting, stopped just short of the target and planned as if it were excellent"] = []
    for name in options.corpora:
        if name in IMITATIONS:
            questions = imitations(options.data / "imitation" / f"{name}.csv", *IMITATIONS[name])
        else:
            questions = short_answers(options.data / "answers" / f"{name}.csv", encoder)
        histories = list(map(History, questions))
        stops, early = np.array([one.stop for one in histories]), just_short(histories)
        picks = np.arange(RUNS) % len(histories)
        results = (
            [audit(histories, stops, False, random) for _ in picks],
            [audit([histories[pick]], stops[[pick]], False, random) for pick in picks],
            [audit(histories, early, True, random) for _ in picks],
        )
        for rows, runs in zip(tables.values(), results, strict=True):
            rows.append(row(name, runs))
    headers = ["corpus", "true accuracy", "answers in first audit", "passed at once", "audits", "bound held"]
    for caption, rows in tables.items():
        show(f"{caption} ({RUNS} runs each)", headers, rows)


if __name__ == "__main__":
    main()
