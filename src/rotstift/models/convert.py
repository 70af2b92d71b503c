"""Turning the published weights of a BERT or DistilBERT into an 8-bit CTranslate2 model, without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]

# Per architecture: a layer's prefix, then query, key, value, output, norm, and the feed-forward's two maps and norm.
_LAYER_NAMES = {
    "bert": (
        "encoder.layer",
        *("attention.self.query", "attention.self.key", "attention.self.value"),
        *("attention.output.dense", "attention.output.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
    "distilbert": (
        "transformer.layer",
        *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        *("attention.out_lin", "sa_layer_norm"),
        *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
}
HEAD_FILE = "head.safetensors"


def convert(source: Path, target: Path) -> None:
    from safetensors.numpy import load_file, save

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    prefix = f"{config['model_type']}."
    weights = {name.removeprefix(prefix): value for name, value in load_file(source / "model.safetensors").items()}
    if "vocab_transform.weight" in weights:
        (target / HEAD_FILE).write_bytes(save(_head(weights)))
    spec = _encoder_spec(config, weights)
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))


def quantised(rows: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Whole numbers within ±127, and per row the factor that restores the values."""
    step = np.maximum(np.abs(rows).max(axis=1), np.float32(1e-12)) / np.float32(127)
    return np.rint(rows / step[:, None]), step


def _head(weights: Weights) -> dict[str, NDArray[Any]]:
    head = {
        "transform.bias": weights["vocab_transform.bias"],
        "norm.weight": weights["vocab_layer_norm.weight"],
        "norm.bias": weights["vocab_layer_norm.bias"],
        "projector.bias": weights["vocab_projector.bias"],
    }
    for name, source in (("transform", "vocab_transform.weight"), ("projector", "embeddings.word_embeddings.weight")):
        values, head[f"{name}.step"] = quantised(weights[source])
        head[f"{name}.weight"] = values.astype(np.int8)
    return head


def _encoder_spec(config: Mapping[str, Any], weights: Weights) -> Any:
    from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec

    encoder = TransformerEncoderSpec(
        config.get("num_hidden_layers") or config["n_layers"],
        config.get("num_attention_heads") or config["n_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[0].weight = words
    # Every input is one segment, so the first segment's vector can be folded into the positions.
    segment = weights.get("embeddings.token_type_embeddings.weight", np.zeros((1, 1), np.float32))[0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + segment
    _set_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    prefix, *parts = _LAYER_NAMES[config["model_type"]]
    for number, layer in enumerate(encoder.layer):
        query, key, value, output, norm, widen, narrow, last_norm = (f"{prefix}.{number}.{part}" for part in parts)
        _set_linear(layer.self_attention.linear[0], weights, query, key, value)
        _set_linear(layer.self_attention.linear[1], weights, output)
        _set_norm(layer.self_attention.layer_norm, weights, norm)
        _set_linear(layer.ffn.linear_0, weights, widen)
        _set_linear(layer.ffn.linear_1, weights, narrow)
        _set_norm(layer.ffn.layer_norm, weights, last_norm)
    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    # Tokens arrive as numbers, so the vocabulary only has to be of the right size.
    spec.config.unk_token = "0"
    spec.register_vocabulary([str(number) for number in range(len(words))])
    return spec


def _set_linear(spec: Any, weights: Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
