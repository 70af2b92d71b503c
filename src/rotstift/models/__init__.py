"""Pretrained models behind Protocols. They run on the CPU without torch, and load only when they are first used."""

from rotstift.models.catalogue import MASKED_MODELS, MODELS, WORKING_MODELS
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
    "sentence_encoder",
]


def missing_models() -> list[str]:
    """Return the models that would have to be downloaded. This makes no request."""
    return [model.name for model in WORKING_MODELS if not is_present(model)]
