"""What exports say about how a response came about: its real times, and whether the time limit cut it off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rotstift.messages import Message
from rotstift.project.giving.cut_off import Typed
from rotstift.project.giving.design import TIMING_COLUMNS
from rotstift.records import Explanation, Results

Timing = Mapping[str, int]


@dataclass(frozen=True, slots=True)
class TimedExplanation:
    """The reasons for a score, if there are any, with the response's timing after them."""

    explanation: Explanation | None
    timing: Timing

    @property
    def headers(self) -> Sequence[str]:
        return (*(self.explanation.headers if self.explanation else ()), *TIMING_COLUMNS)

    def cells(self, grade: float | None) -> Sequence[str | float | None]:
        own = (int(self.timing[name]) if name in self.timing else None for name in TIMING_COLUMNS)
        return (*(self.explanation.cells(grade) if self.explanation else ()), *own)

    def reasons(self, language: str) -> str:
        return self.explanation.reasons(language) if self.explanation else ""

    def feedback(self, grade: float | None, language: str) -> list[str]:
        cut_off = [Message("The time was up.").text(language)] if self.timing["cut_off"] else []
        return [*cut_off, *(self.explanation.feedback(grade, language) if self.explanation else ())]


def with_timings(
    results: Results, explanations: Mapping[int, Explanation], timings: Mapping[int, Timing]
) -> tuple[Results, Mapping[int, Explanation]]:
    """Add the timings to the explanations, and give their responses as typed. All go by a response's index."""
    if not timings:
        return results, explanations
    responses = [
        replace(response, text=Typed.of(response.text).text) if index in timings else response
        for index, response in enumerate(results.responses)
    ]
    timed = {index: TimedExplanation(explanations.get(index), timing) for index, timing in timings.items()}
    return replace(results, responses=responses), {**explanations, **timed}
