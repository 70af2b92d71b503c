"""The scorer `neural`: the fine-tuned transformer of Chifligarov et al. (2025, section 4.1)."""

from collections.abc import Sequence
from pathlib import Path

from rotstift.errors import InputError, ModelError
from rotstift.imitation.baselines.classifier import Classifier
from rotstift.imitation.baselines.prepared import prepare
from rotstift.imitation.results import DECIMALS, ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.messages import Message
from rotstift.records import Progress


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    model: str | Path | None,
    progress: Progress | None = None,
) -> list[ImitationScore]:
    """Score the pairs with a trained model. The rubric gives only the scale; the model has learnt the rest."""
    if model is None:
        raise InputError("The scorer “neural” needs a model. Make one with rotstift train, and name it with --model.")
    if not Path(model, "config.json").is_file():
        raise ModelError("{folder} holds no model. Give a folder that rotstift train has filled.", folder=model)
    classifier = Classifier.load(Path(model))
    if classifier.scale != rubric.scale:
        raise ModelError(
            "The model in {folder} gives the scores {own}, but the rubric {rubric} has {scale}. "
            "Name the rubric that it was trained for.",
            folder=model,
            own=classifier.scale,
            rubric=rubric.name,
            scale=rubric.scale,
        )
    rule = Message("A trained model gave this score. It gives no reasons.")
    return [
        ImitationScore(
            score=rubric.scale.grades[probabilities.argmax()],
            confidence=round(float(probabilities.max()), DECIMALS),
            probabilities=tuple(probabilities.round(DECIMALS).tolist()),
            deviations=(),
            rule=rule,
            measures=prepare(*pair, rubric, language).measures,
        )
        for pair, probabilities in zip(pairs, classifier.probabilities(pairs, progress), strict=True)
    ]
