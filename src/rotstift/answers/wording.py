"""Which answers say the same in another spelling."""

from collections.abc import Sequence

from rotstift.answers.method import Decision


class Wording:
    def __init__(self, keys: Sequence[str], language: str) -> None:
        self._forms = [key.replace(" ", "") for key in keys]

    def contradictions(self, decisions: Sequence[Decision]) -> list[tuple[int, int]]:
        firsts: dict[str, Decision] = {}
        pairs = [(firsts.setdefault(self._forms[decision.answer], decision), decision) for decision in decisions]
        return [(first.answer, later.answer) for first, later in pairs if first.level != later.level]
