"""Pretrained models behind Protocols. They run on the CPU without torch, and load only when they are first used."""

from collections.abc import Collection

from rotstift.models.catalogue import MASKED_MODELS, MODELS, WORKING_MODELS, Pretrained
from rotstift.models.hub import is_present, model_folder
from rotstift.models.masked import MaskedModel, masked_model
from rotstift.models.sentences import Encoder, sentence_encoder

__all__ = [
    "MASKED_MODELS",
    "MODELS",
    "Encoder",
    "MaskedModel",
    "masked_model",
    "missing_models",
    "model_folder",
    "needed_models",
    "sentence_encoder",
]


def needed_models(languages: Collection[str] = ()) -> list[Pretrained]:
    """Return the model for short answers, and the grammar models of those of these languages that have one.

    Without languages, those are meant whose model is on this machine, or else German.
    """
    wanted = languages or [code for code, model in MASKED_MODELS.items() if is_present(model)] or ["de"]
    others = [model for code, model in MASKED_MODELS.items() if code not in wanted]
    return [model for model in WORKING_MODELS if model not in others]


def missing_models(languages: Collection[str] = ()) -> list[str]:
    """Return those of the `needed_models` that would have to be downloaded. This makes no request."""
    return [model.name for model in needed_models(languages) if not is_present(model)]
