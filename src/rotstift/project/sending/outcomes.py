"""Each learner's total and course level, as an export would send them now."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rotstift.project.derived import derived_from
from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.project.provisional import open_checks
from rotstift.project.sending import missing
from rotstift.project.storage.snapshots import LearnerOutcome
from rotstift.records import Missing
from rotstift.tables import EXPORTS
from rotstift.tables.writing.class_list import ClassList, Outline
from rotstift.tables.writing.gradebook import recipients
from rotstift.tables.writing.occasions import occasions_of
from rotstift.tables.writing.sums import ClassSums, GradeRows


@derived_from(lambda project: project.revision)
def current_outcomes(project: Project) -> Mapping[int, LearnerOutcome]:
    """Return the outcome of each learner who has a response that counts, by their number."""
    levels, band_names = place_learners(project), project.settings.levels or ("",)
    provisional = open_checks(project).provisional
    columns = levels.placed.tolist(), levels.points.tolist(), levels.placement.bands.tolist()
    return {
        learner: LearnerOutcome(points, band_names[band], learner in provisional) if placed else LearnerOutcome()
        for learner, placed, points, band in zip(levels.people, *columns, strict=True)
    }


@derived_from(lambda project: project.revision)
def class_list(project: Project) -> ClassList:
    """Return the learners with their sums and levels, which is much quicker than all results. It has no comments."""
    sheets, settings, people = project.included, project.settings, list(project.people.values())
    positions = np.zeros(max(project.people, default=0) + 1, dtype=np.intp)
    positions[list(project.people)] = np.arange(len(people))
    rows = GradeRows(
        positions[np.concatenate([np.empty(0, dtype=np.intp), *(sheet.merged.row_people for sheet in sheets)])],
        np.repeat(np.arange(len(sheets)), [len(sheet.rows) for sheet in sheets]),
        np.concatenate([np.empty(0), *(sheet.grades.row_points() for sheet in sheets)]),
    )
    items = [replace(sheet.item, scale=sheet.scale, weight=sheet.weight) for sheet in sheets]
    lacking = {} if settings.missing == Missing.UNASKED else missing.by_ids(project)
    outcomes = {project.people[number].id: outcome for number, outcome in current_outcomes(project).items()}
    left_out = [sheet.item.id for sheet in project.sheets.values() if not sheet.item.included]
    return ClassList(
        Outline(settings.title, settings.levels, left_out),
        people,
        ClassSums([learner.id for learner in people], items, rows, lacking, blank=settings.missing == Missing.BLANK),
        {learner: outcome.level for learner, outcome in outcomes.items() if outcome.level} if settings.cuts else None,
        {learner for learner, outcome in outcomes.items() if outcome.provisional},
        lacking if settings.missing == Missing.OPEN else {},
        [sheet.item.id for sheet in sheets if sheet.grades.suggestions],
    )


def outcomes_to_send(project: Project, layout: str, occasion: str | None = None) -> Mapping[int, LearnerOutcome]:
    """Return the outcomes of the learners whom exports in this layout would hold, or a gradebook's of one occasion."""
    outcomes, gradebook = current_outcomes(project), EXPORTS[layout].gradebook
    if not EXPORTS[layout].totals:
        return dict.fromkeys(outcomes, LearnerOutcome())
    if gradebook is None:
        return outcomes
    listed, sent = class_list(project), set[str]()
    for name in (occasions_of(listed.people) or [""]) if occasion is None else [occasion]:
        sent |= recipients(gradebook.accounts(listed.of_occasion(name).people, listed.sums.items), listed)
    return {learner: outcome for learner, outcome in outcomes.items() if project.people[learner].id in sent}
