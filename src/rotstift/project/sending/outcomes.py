"""Each learner's total and course level, as an export would send them now."""

import numpy as np

from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.project.provisional import open_checks
from rotstift.project.storage.snapshots import LearnerOutcome
from rotstift.tables import EXPORTS
from rotstift.tables.writing import moodle


def current_outcomes(project: Project) -> dict[int, LearnerOutcome]:
    """Return the outcome of each learner who has a response that counts, by their number."""
    levels, band_names = place_learners(project), project.settings.levels or ("",)
    provisional = open_checks(project).provisional
    columns = levels.placed.tolist(), levels.points.tolist(), levels.placement.bands.tolist()
    return {
        learner: LearnerOutcome(points, band_names[band], learner in provisional) if placed else LearnerOutcome()
        for learner, placed, points, band in zip(levels.people, *columns, strict=True)
    }


def outcomes_to_send(project: Project, layout: str) -> dict[int, LearnerOutcome]:
    """Return the outcomes of the learners whom an export in this layout would hold."""
    outcomes, learners = current_outcomes(project), project.people
    if not EXPORTS[layout].totals:
        return dict.fromkeys(outcomes, LearnerOutcome())
    if layout != "moodle":
        return outcomes
    complete = {learners[learner].id for learner, outcome in outcomes.items() if outcome.points is not None}
    answered_twice = {
        learners[learner].id
        for sheet in project.included
        for learner in np.flatnonzero(np.bincount(sheet.merged.row_people) > 1).tolist()
    }
    recipients = moodle.recipients(learners.values(), complete, answered_twice)
    return {learner: outcome for learner, outcome in outcomes.items() if learners[learner].id in recipients}
