"""Training the neural scorer on a file's responses."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from rotstift.experiments.fine_tuning import RECORD_FILE, Epoch, Training, fine_tune
from rotstift.experiments.settings import TrainingSettings
from rotstift.experiments.split import Split, hold_out, pairs_of, scored_imitations
from rotstift.imitation import Rubric, load_rubric
from rotstift.language.codes import language_code
from rotstift.language.items import find_stimulus_languages
from rotstift.language.text import normalise
from rotstift.models.catalogue import SENTENCE_MODEL, TRAINING_MODEL
from rotstift.records import Progress, Response, Scale


def train(
    responses: Sequence[Response],
    folder: str | Path,
    rubric: str | Path | Rubric = "weit",
    settings: TrainingSettings = TrainingSettings(),  # noqa: B008 (frozen)
    progress: Progress | None = None,
    on_epoch: Callable[[Epoch], None] | None = None,
    *,
    language: str | None = None,
) -> Training:
    """Train on the scored responses, but for a validation sample as in the paper. The rubric gives the scale.

    The language, which is found from the stimuli unless it is given, chooses the encoder where `settings` name none.
    """
    rubric = load_rubric(rubric)
    usable, _ = scored_imitations(responses, rubric)
    if language:
        settings = with_encoder(settings, [language_code(language)])
    elif not settings.encoder:
        settings = with_encoder(settings, find_stimulus_languages(pairs_of(usable), rubric.languages).values())
    training, validation = hold_out(usable, len(usable), settings.seed)
    return fine_tune(training, validation, rubric.scale, Path(folder), settings, progress, on_epoch)


def with_encoder(settings: TrainingSettings, languages: Iterable[str]) -> TrainingSettings:
    """Choose an encoder unless the settings name one: the paper's for German, and otherwise a multilingual one."""
    model = TRAINING_MODEL if set(languages) == {"de"} else SENTENCE_MODEL
    return replace(settings, encoder=settings.encoder or model.name)


def model_for(
    split: Split,
    scale: Scale,
    settings: TrainingSettings,
    store: Path,
    progress: Progress | None = None,
) -> Path:
    """Return the folder of a model trained on the split. One in `store` with the same data and settings is reused."""
    folder = store / model_name(split, scale, settings)
    if not (folder / RECORD_FILE).is_file():
        fine_tune(split.training, split.validation, scale, folder, settings, progress)
    return folder


def model_name(split: Split, scale: Scale, settings: TrainingSettings) -> str:
    """Return a folder name that differs whenever the data or the settings do."""
    data = [
        [(normalise(response.stimulus), normalise(response.text), response.score) for response in part]
        for part in (split.training, split.validation)
    ]
    fingerprint = hashlib.sha256(json.dumps([data, str(scale), asdict(settings)]).encode()).hexdigest()
    return f"{'weighted' if settings.weighted else 'unweighted'}-{fingerprint[:12]}"
