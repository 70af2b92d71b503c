"""A spoken response as the scorer and the grading page need it."""

from rotstift.imitation.results import Span
from rotstift.project.kinds.spoken import SpokenResponse
from rotstift.records import Transcriber
from rotstift.speech.hearing import DOUBTFUL_FROM, Hearing


def hearing_of(spoken: SpokenResponse) -> Hearing:
    """Return what its score rests on. A person's transcript has no doubt in it."""
    if spoken.transcriber is Transcriber.MACHINE:
        return Hearing.from_json(spoken.heard)
    return Hearing(spoken.transcript, problem=spoken.lack)


def doubtful_spans(hearing: Hearing) -> list[Span]:
    return [(doubt.start, doubt.end) for doubt in hearing.doubts if doubt.chance >= DOUBTFUL_FROM]
