"""Turning the published weights of a BERT or RoBERTa into an 8-bit CTranslate2 model, without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]
_POSITIONS = "embeddings.position_embeddings.weight"


def convert(source: Path, target: Path, layers: int) -> None:
    """Write the first `layers` layers of the model in `source` into the folder `target`."""
    from ctranslate2.specs import TransformerEncoderModelSpec
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    published = load_file(source / "model.safetensors")
    weights = {name.removeprefix("bert.").removeprefix("roberta."): value for name, value in published.items()}
    if config.get("model_type", "").endswith("roberta"):
        # Its positions count from the number after that of the padding token.
        weights[_POSITIONS] = weights[_POSITIONS][config["pad_token_id"] + 1 :]
    spec = TransformerEncoderModelSpec(_encoder(weights, layers, config["num_attention_heads"]))
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    # Tokens arrive as numbers, so the vocabulary only has to be of the right size.
    spec.config.unk_token = "0"
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))


def _encoder(weights: Weights, layers: int, heads: int) -> Any:
    """Fill CTranslate2's description of an encoder with BERT's weights."""
    from ctranslate2.specs import Activation, TransformerEncoderSpec

    encoder = TransformerEncoderSpec(
        layers, heads, pre_norm=False, activation=Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every input is one segment, so the first segment's vector can be folded into the positions.
    segment = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights[_POSITIONS] + segment
    set_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        set_linear(attention.linear[0], weights, *(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
        set_linear(attention.linear[1], weights, f"{name}.attention.output.dense")
        set_norm(attention.layer_norm, weights, f"{name}.attention.output.LayerNorm")
        set_linear(layer.ffn.linear_0, weights, f"{name}.intermediate.dense")
        set_linear(layer.ffn.linear_1, weights, f"{name}.output.dense")
        set_norm(layer.ffn.layer_norm, weights, f"{name}.output.LayerNorm")
    return encoder


def set_linear(spec: Any, weights: Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
