"""A transformer that reads a stimulus and a response as one sentence pair and gives a probability to each score."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from rotstift.errors import ModelError
from rotstift.imitation.baselines.extra import require
from rotstift.imitation.results import Pair
from rotstift.language.text import normalise
from rotstift.models import MODELS, model_folder
from rotstift.models.hub import FOLDER_VARIABLE
from rotstift.records import Progress, Scale, format_number, parse_number

MAX_TOKENS = 256
SCORING_BATCH = 64
_ENCODER_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]

Tokens = dict[str, list[int]]


@dataclass(frozen=True)
class Classifier:
    """A transformer with its tokenizer, and the scale whose grades are its outputs."""

    tokenizer: Any
    network: Any
    scale: Scale

    @classmethod
    def untrained(cls, encoder: str, scale: Scale) -> "Classifier":
        """Return a pretrained encoder under a new head with one output per grade."""
        labels = dict(enumerate(map(format_number, scale)))
        head = {"id2label": labels, "label2id": {label: index for index, label in labels.items()}}
        return cls(*_load(_encoder_folder(encoder), **head, ignore_mismatched_sizes=True), scale)

    @classmethod
    def load(cls, folder: Path) -> "Classifier":
        tokenizer, network = _load(folder)
        labels = [parse_number(label) for _, label in sorted(network.config.id2label.items())]
        grades = [label for label in labels if label is not None]
        if len(grades) < len(labels):
            raise ModelError(
                "The model in {folder} was not trained to give scores. Make one with rotstift train.", folder=folder
            )
        return cls(tokenizer, network, Scale.of(grades))

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def tokenise(self, pairs: Sequence[Pair]) -> list[Tokens]:
        if not pairs:
            return []
        stimuli, responses = ([normalise(text) for text in texts] for texts in zip(*pairs, strict=True))
        columns = self.tokenizer(stimuli, responses, truncation=True, max_length=MAX_TOKENS)
        return [dict(zip(columns.keys(), row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def logits(self, batch: Sequence[Tokens]) -> Any:
        padded = self.tokenizer.pad(list(batch), return_tensors="pt")
        return self.network(**padded.to(self.network.device)).logits.float()

    def probabilities(self, pairs: Sequence[Pair], progress: Progress | None = None) -> NDArray[np.float64]:
        """Return a row of probabilities for each pair. Pairs of like length share a batch, to save padding."""
        tokens = self.tokenise(pairs)
        order = np.argsort([len(pair["input_ids"]) for pair in tokens], kind="stable")
        probabilities = np.empty((len(pairs), len(self.scale)))
        self.network.eval()
        with require("torch").inference_mode():
            for start in range(0, len(order), SCORING_BATCH):
                batch = order[start : start + SCORING_BATCH]
                probabilities[batch] = self.logits([tokens[i] for i in batch]).cpu().double().softmax(-1).numpy()
                if progress:
                    progress(start + len(batch), len(order))
        return probabilities


def _encoder_folder(encoder: str) -> Path:
    """Return the folder of an encoder: a local one, Rotstift's own, or one from the hub (safetensors only)."""
    if encoder in MODELS or Path(encoder).is_dir() or os.environ.get(FOLDER_VARIABLE):
        return model_folder(encoder)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(encoder, allow_patterns=_ENCODER_FILES, ignore_patterns="*/*"))
    except Exception as error:  # The client passes on the errors of three libraries, which share no base class.
        raise ModelError(
            "The encoder {name} is no folder and could not be downloaded ({cause}). Check its name and the connection.",
            name=encoder,
            cause=str(error).partition("\n")[0],
        ) from error


def _load(folder: Path, **settings: Any) -> tuple[Any, Any]:
    """Load the tokenizer and the network, on a GPU if there is one. No pickle is read, and no model's code is run."""
    torch, transformers = require("torch"), require("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, **safely, **settings
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(
            "{folder} holds no usable model ({cause}). A model needs its configuration, its tokenizer and its weights "
            "as safetensors.",
            folder=folder,
            cause=str(error).partition("\n")[0],
        ) from error
    return tokenizer, network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
