"""What the machine makes of one item's distinct answers, for either kind of item."""

from rotstift.project.kinds.imitation.inference import Imitations
from rotstift.project.kinds.inference import Inference, Inputs, Lesson
from rotstift.project.kinds.short_answer.inference import ShortAnswers
from rotstift.project.storage.store import Store
from rotstift.records import Kind, Progress

__all__ = ["Inference", "Inputs", "Lesson", "set_up"]


def set_up(inputs: Inputs, store: Store, progress: Progress | None) -> Inference:
    """The slow step: it may download a model, and embeds or scores what the caches lack. It writes nothing."""
    return Imitations(inputs, store, progress) if inputs.item.kind is Kind.IMITATION else ShortAnswers(inputs, store)
