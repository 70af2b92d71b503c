"""Turning the published weights of a Whisper into an 8-bit CTranslate2 model, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

from rotstift.models.convert import Weights, set_linear, set_norm


def convert_whisper(source: Path, target: Path) -> None:
    """Write the model in `source` into the folder `target`, with its tokenizer, as faster-whisper expects it."""
    import numpy as np
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    weights = {name.removeprefix("model."): value for name, value in load_file(source / "model.safetensors").items()}
    # Whisper's keys have no bias, and CTranslate2 joins them to the values, which have one.
    for name in [name for name in weights if name.endswith("v_proj.bias")]:
        weights[name.replace("v_proj", "k_proj")] = np.zeros_like(weights[name])
    sizes = [config[f"{part}_{size}"] for part in ("encoder", "decoder") for size in ("layers", "attention_heads")]
    spec = WhisperSpec(*sizes)
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    # One token is the empty text, by which CTranslate2 knows a multilingual model. Older tokenizers lack the times.
    known = {number: token for token, number in tokenizer.get_vocab().items()}
    tokens = [known.get(number, f"<|{number}|>") for number in range(config["vocab_size"])]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(tokens.index("<|startoftranscript|>") + 1, tokens.index("<|translate|>")))
    # Forcing a text needs a head to align it by. We use only the tokens' probabilities, so any one will do.
    spec.config.alignment_heads = [(config["decoder_layers"] - 1, 0)]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    set_linear(encoder.conv1, weights, "encoder.conv1")
    set_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_layers(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    _fill_layers(decoder, weights, "decoder")
    for number, layer in enumerate(decoder.layer):
        name, attention = f"decoder.layers.{number}.encoder_attn", layer.attention
        set_linear(attention.linear[0], weights, f"{name}.q_proj")
        set_linear(attention.linear[1], weights, f"{name}.k_proj", f"{name}.v_proj")
        set_linear(attention.linear[2], weights, f"{name}.out_proj")
        set_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_layers(stack: Any, weights: Weights, part: str) -> None:
    """Fill what the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{part}.embed_positions.weight"]
    set_norm(stack.layer_norm, weights, f"{part}.layer_norm")
    for number, layer in enumerate(stack.layer):
        name, attention = f"{part}.layers.{number}", layer.self_attention
        set_linear(attention.linear[0], weights, *(f"{name}.self_attn.{letter}_proj" for letter in "qkv"))
        set_linear(attention.linear[1], weights, f"{name}.self_attn.out_proj")
        set_norm(attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
