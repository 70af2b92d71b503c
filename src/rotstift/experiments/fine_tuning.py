"""Fine-tuning the neural scorer of Chifligarov et al. (2025, section 4.1)."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from rotstift.errors import InputError, OutputError
from rotstift.experiments.settings import TrainingSettings
from rotstift.experiments.split import pairs_of
from rotstift.files import scratch_folder
from rotstift.imitation.baselines.classifier import Classifier, Tokens
from rotstift.imitation.baselines.extra import require
from rotstift.records import Progress, Response, Scale

RECORD_FILE = "training.json"


@dataclass(frozen=True, slots=True)
class Epoch:
    """The figures of one pass over the training responses. Epochs are numbered from 1."""

    number: int
    training_loss: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True, slots=True)
class Training:
    """The record of how a model was trained. It is saved beside the weights and holds no learner's text."""

    settings: TrainingSettings
    responses: int
    validation_responses: int
    class_weights: tuple[float, ...]
    device: str
    epochs: tuple[Epoch, ...]

    @property
    def best(self) -> Epoch:
        """The epoch whose weights were kept."""
        return _best(self.epochs)

    @classmethod
    def read(cls, folder: Path) -> "Training":
        record = json.loads((folder / RECORD_FILE).read_text(encoding="utf-8"))
        record["settings"] = TrainingSettings(**record["settings"])
        record["class_weights"] = tuple(record["class_weights"])
        record["epochs"] = tuple(Epoch(**epoch) for epoch in record["epochs"])
        return cls(**record)


def class_weights(counts: Sequence[int]) -> tuple[float, ...]:
    """Weight each score by how much rarer it is than the commonest, which is how the paper came to its 2 and 4.5."""
    return tuple(max(counts) / count if count else 1.0 for count in counts)


def fine_tune(
    training: Sequence[Response],
    validation: Sequence[Response],
    scale: Scale,
    folder: Path,
    settings: TrainingSettings,
    progress: Progress | None = None,
    on_epoch: Callable[[Epoch], None] | None = None,
) -> Training:
    """Train until the validation loss stops falling, and save the best epoch's model in a new or empty folder."""
    require("torch")
    require("transformers").set_seed(settings.seed)
    classifier = Classifier.untrained(settings.encoder, scale)
    _prepare_folder(folder)
    counts = Counter(response.score for response in training)
    weights = class_weights([counts[grade] for grade in scale]) if settings.weighted else (1.0,) * len(scale)
    trainer = _Trainer(classifier, training, weights, settings, progress)
    epochs: list[Epoch] = []
    for number in range(1, settings.epochs + 1):
        epoch = Epoch(number, trainer.run_epoch(), *_validate(classifier, validation))
        epochs.append(epoch)
        if not math.isfinite(epoch.training_loss):
            raise InputError("The training diverged. Choose a lower learning rate.")
        if _best(epochs) is epoch:
            kept = {name: tensor.to("cpu", copy=True) for name, tensor in classifier.network.state_dict().items()}
        if on_epoch:
            on_epoch(epoch)
        if number - _best(epochs).number >= settings.patience:
            break
    classifier.network.load_state_dict(kept)
    record = Training(settings, len(training), len(validation), weights, classifier.network.device.type, tuple(epochs))
    _save(classifier, record, folder)
    return record


class _Trainer:
    """Takes the optimiser's steps over the training responses."""

    def __init__(
        self,
        classifier: Classifier,
        responses: Sequence[Response],
        weights: Sequence[float],
        settings: TrainingSettings,
        progress: Progress | None,
    ) -> None:
        self.torch = require("torch")
        self.classifier, self.settings, self.progress = classifier, settings, progress
        self.device = classifier.network.device
        self.tokens = classifier.tokenise(pairs_of(responses))
        self.labels = self.torch.tensor(_labels(responses, classifier.scale), device=self.device)
        self.weights = self.torch.tensor(weights, device=self.device)
        self.optimiser = self.torch.optim.Adam(
            classifier.network.parameters(), lr=settings.learning_rate, eps=settings.epsilon, fused=True
        )
        self.random = np.random.default_rng(settings.seed)
        self.seen = 0

    def run_epoch(self) -> float:
        """Pass over the responses once, in a new order, and return the mean loss."""
        self.classifier.network.train()
        order, total = self.random.permutation(len(self.tokens)).tolist(), 0.0
        for start in range(0, len(order), self.settings.batch_size):
            batch = order[start : start + self.settings.batch_size]
            total += len(batch) * self._step([self.tokens[i] for i in batch], self.labels[batch])
            self.seen += len(batch)
            if self.progress:
                self.progress(self.seen, len(order) * self.settings.epochs)
        return total / len(order)

    def _step(self, batch: Sequence[Tokens], labels: Any) -> float:
        with self.torch.autocast(self.device.type, self.torch.bfloat16, enabled=self.settings.mixed_precision):
            logits = self.classifier.logits(batch)
        # A plain mean, as in Keras, whose loss the paper names; torch's own mean would divide by the weights.
        loss = self.torch.nn.functional.cross_entropy(logits, labels, self.weights, reduction="none").mean()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return float(loss.item())


def _best(epochs: Sequence[Epoch]) -> Epoch:
    return min(epochs, key=lambda epoch: epoch.validation_loss)


def _labels(responses: Sequence[Response], scale: Scale) -> list[int]:
    return [scale.grades.index(response.score) for response in responses]


def _validate(classifier: Classifier, responses: Sequence[Response]) -> tuple[float, float]:
    """Return the loss and the accuracy on these responses."""
    probabilities = classifier.probabilities(pairs_of(responses))
    labels = _labels(responses, classifier.scale)
    loss = -np.log(probabilities[np.arange(len(labels)), labels]).mean()
    return float(loss), float(np.mean(probabilities.argmax(axis=1) == labels))


def _prepare_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError("{folder} is in use and is never replaced. Choose a new or empty folder.", folder=folder)
    # Hours of training must not end at a folder that cannot be written.
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def _save(classifier: Classifier, record: Training, folder: Path) -> None:
    """Save the model and then its record, so that a folder with a record is complete."""
    try:
        with scratch_folder(folder, shown_as=folder) as scratch:
            classifier.save(scratch)
            weights = list(scratch.iterdir())
            (scratch / RECORD_FILE).write_text(json.dumps(asdict(record), indent=2), encoding="utf-8")
            for file in (*weights, scratch / RECORD_FILE):
                file.replace(folder / file.name)
    except (OSError, SafetensorError) as error:
        raise _unwritable(folder, error) from error


def _unwritable(folder: Path, error: Exception) -> OutputError:
    return OutputError(
        "The model cannot be saved in {folder} ({cause}). Free some space, or choose another folder.",
        folder=folder,
        cause=error.strerror if isinstance(error, OSError) and error.strerror else error,
    )
