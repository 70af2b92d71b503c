"""The input of the validity report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rotstift.messages import Message
from rotstift.records import Scale

if TYPE_CHECKING:
    from rotstift.imitation import Deviation

Scores = Sequence[float | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Ratings:
    """Human and machine scores, as parallel sequences with an entry per response. None is missing; 0 is a score.

    machine     the automatic score, made without knowing what a person gave this response
    human       each rater's scores, by the rater's name
    gold        the human score that counts; by default the first that a response has in `human`
    final       the grades as given out, where they mix both; items and alpha are then described by these
    students    without them, each response counts as a learner of its own
    scales      by item; an item that is missing here gets `scale`, and without that one is inferred from the scores
    lower_is_better  for the scales that do not say which end is the best
    settings    (name, value) for the methods paragraph: scorer, rubric, models, seed
    procedure   sentences for that paragraph on how the scores were made
    notes       what a reader must know about these data, such as how the rated responses were chosen
    """

    machine: Scores
    human: Mapping[str, Scores]
    gold: Scores | None = None
    final: Scores | None = None
    students: Sequence[str] | None = None
    items: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    deviations: Sequence[Sequence["Deviation"]] | None = None
    scale: Scale | None = None
    scales: Mapping[str, Scale] = field(default_factory=dict)
    lower_is_better: bool | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    source: str = ""
    settings: Sequence[tuple[Message | str, Message | str]] = ()
    procedure: Sequence[Message] = ()
    notes: Sequence[Message] = ()
