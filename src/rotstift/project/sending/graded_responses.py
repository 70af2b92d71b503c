"""Every response to an included item with its grade, learner by learner."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from rotstift.project.double_rating import ratings
from rotstift.project.giving.timings import Timing
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import own_columns
from rotstift.project.storage.giving import read_timings
from rotstift.records import Explanation, Response, Results

Value = TypeVar("Value")


class GradedResponses:
    """A project's responses and grades at one moment. It must be prepared, and is locked only while they are taken."""

    def __init__(self, project: Project, language: str = "en", sheets: list[Sheet] | None = None) -> None:
        with project.lock:
            self.sheets, self._learners = project.included if sheets is None else sheets, project.people
            self._names = project.raters.names(language)
            self._inferences = [sheet.inference for sheet in self.sheets]
            self.grades = [list(sheet.grades.of_rows(sheet.rows, self._names)) for sheet in self.sheets]
            self._timings, self._own = read_timings(project.store), own_columns.of_responses(project.store)
            self.ratings = {
                sheet: {index: ratings(sheet, sheet.answers[index]) for index in sheet.histories}
                for sheet in self.sheets
            }
        learners = np.concatenate([[], *(sheet.merged.row_people for sheet in self.sheets)])
        self._order: list[int] = np.argsort(learners, kind="stable").tolist()

    def by_learner(self, by_sheet: Sequence[Sequence[Value]]) -> list[Value]:
        """Bring a value for each row of each sheet into the order of the results."""
        values = [value for sheet in by_sheet for value in sheet]
        return [values[at] for at in self._order]

    def spread(self, by_answer: Mapping[Sheet, Mapping[int, float | None]]) -> list[float | None]:
        """Give each response the value of its answer's index, if that has one."""
        return self.by_learner(
            [list(map(by_answer[sheet].get, sheet.merged.row_answers.tolist())) for sheet in self.sheets]
        )

    @property
    def rated_twice(self) -> bool:
        return any(len(given) > 1 for answers in self.ratings.values() for given in answers.values())

    def by_rater(self) -> dict[str, list[float | None]]:
        """Return each rater's independent rating of each response, by the rater's name."""
        given: dict[str, dict[Sheet, dict[int, float | None]]] = defaultdict(lambda: defaultdict(dict))
        for sheet, answers in self.ratings.items():
            for at, decisions in answers.items():
                for decision in decisions:
                    given[self._names[decision.rater]][sheet][at] = decision.grade
        return {name: self.spread(grades) for name, grades in given.items()}

    @cached_property
    def results(self) -> Results:
        """The responses that are on record, with their grades, and without course levels."""
        learners = self._learners
        ids = {number: learner.id for number, learner in learners.items()}
        responses = [self._responses(sheet, ids) for sheet in self.sheets]
        items = [
            replace(sheet.item, scale=sheet.scale, language=sheet.language, weight=sheet.weight)
            for sheet in self.sheets
        ]
        return Results(list(learners.values()), items, self.by_learner(responses), self.by_learner(self.grades))

    def _responses(self, sheet: Sheet, ids: Mapping[int, str]) -> list[Response]:
        item, prompts, texts = sheet.item.id, (sheet.item.question, sheet.item.stimulus), sheet.texts
        own, no_cells = self._own.get, dict[str, str]()
        who = {text: spoken.transcriber for text, spoken in sheet.spoken.items()}.get
        return [
            Response(ids[person], item, texts[text], *prompts, gold, own=own(row, no_cells), transcriber=who(text))
            for row, person, text, _, gold, _ in sheet.rows
        ]

    def comments(self) -> dict[str, list[tuple[str, str]]]:
        """Return the raters' comments to each learner, by their id, each with that of its item."""
        found = defaultdict(list)
        for sheet, grades in zip(self.sheets, self.grades, strict=True):
            for row, grade in zip(sheet.rows, grades, strict=True):
                if grade.comment:
                    found[self._learners[row.person].id].append((sheet.item.id, grade.comment))
        return found

    @property
    def timings(self) -> dict[int, Timing]:
        """How each response came about that was typed in the project's own test, by its index."""
        if not self._timings:
            return {}
        found = self.by_learner([[self._timings.get(row.id) for row in sheet.rows] for sheet in self.sheets])
        return {index: timing for index, timing in enumerate(found) if timing}

    @cached_property
    def explanations(self) -> dict[int, Explanation]:
        """The reasons for the machine's grades, by the index of the response."""
        pairs = zip(self.sheets, self._inferences, strict=True)
        found = self.by_learner([[inference.explain(row.text) for row in sheet.rows] for sheet, inference in pairs])
        return {index: explanation for index, explanation in enumerate(found) if explanation}
