"""The grades that need no rater: the platform's marks, and what a key settles."""

from collections.abc import Callable

import numpy as np

from rotstift.answers.method import Mask
from rotstift.project.grading.answers import ItemAnswers
from rotstift.project.kinds.inference import Lesson
from rotstift.records import Scale
from rotstift.stats.convolution import DECIMALS


class Keyed:
    """What stands of an item before anyone looks at it.

    `marks` has the grade of each response whose mark stands, and NaN elsewhere. On a typed answer only full marks do,
    since a platform's key misses right answers. `answers` has the settled answers' grades, by their index.
    """

    def __init__(
        self, answers: ItemAnswers, scale: Scale, maximum: float | None, by_key: Callable[[str], float | None]
    ) -> None:
        self.answers = {one.index: grade for one in answers.answers if (grade := by_key(one.text)) is not None}
        self.marks = points = answers.row_marks
        if not answers.merging.marks_stand:
            full = (points.round(DECIMALS) >= round(maximum or np.inf, DECIMALS)) & (answers.row_answers >= 0)
            best = scale.lowest if scale.lower_is_better else scale.highest
            self.marks = np.where(full, best, np.nan)
            refused = answers.row_answers[~full & ~np.isnan(points)]
            self.answers |= dict.fromkeys(np.setdiff1d(answers.row_answers[full], refused).tolist(), best)
        self.lessons = {index: Lesson(grade) for index, grade in self.answers.items()}
        self.rows: Mask = ~np.isnan(self.marks) | np.isin(answers.row_answers, list(self.answers))
        written = answers.row_answers >= 0
        # Of the written responses, the share that is left for raters and the machine.
        self.open_share = float(1 - self.rows[written].mean()) if written.any() else 1.0
