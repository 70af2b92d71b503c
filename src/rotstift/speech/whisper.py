"""Whisper on CTranslate2 as a `Recogniser`, with faster-whisper's spectrogram, tokenizer and voice detector."""

import math
import os
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import InputError, ModelError
from rotstift.files import FilePath
from rotstift.language.codes import language_label
from rotstift.models.cache import converted_folder, converted_own_folder
from rotstift.models.catalogue import SPEECH_MODELS
from rotstift.models.convert_whisper import convert_whisper
from rotstift.models.engine import load_engine
from rotstift.speech.decoding import RATE, Samples
from rotstift.speech.extra import require_extra
from rotstift.speech.recogniser import MAX_SPEECH_SECONDS, Burst, Clip, FreeText, Recogniser

DEFAULT_MODEL = "small"
_WORKERS = min(os.cpu_count() or 1, 8)
# Whisper was trained on windows of 30 s, but hears as well if this much silence follows the speech.
_SILENCE_SECONDS = 2
_SHORTEST_WINDOW_SECONDS = 6
# More than anyone says. A text that reaches it has fallen into a loop.
_TOKENS_PER_SECOND = 12
_MOST_TOKENS = 220
_RIVAL_FROM = 0.02  # the probability of a token that was passed over
_RIVALS_PER_TOKEN = 3
_SPEECH_SURE_FROM = 0.8  # In a short window, Whisper is often no surer than this that plain speech is speech.
_MOST_GAIN = 30
_OWN_CODES = {"nb": "no", "jv": "jw", "fil": "tl", "cmn": "zh"}


class _Parts(NamedTuple):
    """A loaded model. `digits` are the tokens that hold one."""

    network: Any
    vocabulary: Any
    spectrogram: Any
    digits: list[int]


def speech_model(model: FilePath | None = None) -> Recogniser:
    """Return Whisper by its size (tiny, base, small) or from a folder. It is fetched and loaded at first use."""
    name = os.fspath(model or DEFAULT_MODEL)
    size = name.removeprefix("openai/").removeprefix("whisper-")
    if size in SPEECH_MODELS:
        return _shared(size)
    files = {file.name for file in Path(name).glob("*")}
    if "tokenizer.json" not in files or not files & {"model.bin", "model.safetensors"}:
        raise ModelError(
            "{name} is neither one of the speech models {known}, nor the folder of a Whisper with tokenizer.json and "
            "model.safetensors or model.bin.",
            name=name,
            known=", ".join(SPEECH_MODELS),
        )
    return _shared(Path(name).resolve())


@cache
def _shared(model: str | Path) -> Recogniser:
    return _Whisper(model)


class _Whisper:
    workers = _WORKERS

    def __init__(self, model: str | Path) -> None:
        self._model = model
        self.name = model.name if isinstance(model, Path) else SPEECH_MODELS[model].folder_name
        self._lock = threading.Lock()
        self._parts: _Parts | None = None

    def find_speech(self, samples: Samples, faint: bool = False) -> list[Burst]:
        require_extra()
        from faster_whisper.vad import VadOptions, get_speech_timestamps

        options = VadOptions(
            threshold=0.2 if faint else 0.5,
            min_speech_duration_ms=100,
            max_speech_duration_s=MAX_SPEECH_SECONDS - _SILENCE_SECONDS,
            min_silence_duration_ms=400,
            speech_pad_ms=300,
        )
        # The detector misses speech that was recorded too quietly.
        peak = max(samples.max(), -samples.min(), 1 / _MOST_GAIN)
        return [Burst(one["start"], one["end"]) for one in get_speech_timestamps(samples / peak, options)]

    def take_in(self, samples: Samples, language: str) -> Clip:
        with self._lock:
            self._parts = self._parts or _load(self._model)
        return _WhisperClip(self._parts, samples, language)


def _load(model: str | Path) -> _Parts:
    require_extra()
    engine = load_engine()
    from faster_whisper.feature_extractor import FeatureExtractor
    from safetensors import SafetensorError
    from tokenizers import Tokenizer

    try:
        if isinstance(model, str):
            folder = converted_folder(SPEECH_MODELS[model], convert_whisper)
        else:
            folder = model if (model / "model.bin").exists() else converted_own_folder(model, convert_whisper)
        network = engine.models.Whisper(str(folder), compute_type="int8", inter_threads=_WORKERS, intra_threads=1)
    except (RuntimeError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(
            "{name} could not be loaded as a Whisper model ({cause}). Choose another model.", name=model, cause=error
        ) from error
    vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokens = vocabulary.get_vocab(with_added_tokens=False)
    digits = [number for token, number in tokens.items() if not set(token).isdisjoint("0123456789")]
    return _Parts(network, vocabulary, FeatureExtractor(network.n_mels), digits)


def _tokenizer(parts: _Parts, language: str) -> Any:
    from faster_whisper.tokenizer import Tokenizer

    code = _OWN_CODES.get(language, language)
    if parts.vocabulary.token_to_id(f"<|{code}|>") is None or not (parts.network.is_multilingual or code == "en"):
        raise InputError(
            "The speech model does not know the language {language}. Choose another model, or transcribe by hand.",
            language=language_label(language),
        )
    return Tokenizer(parts.vocabulary, parts.network.is_multilingual, "transcribe", code)


class _WhisperClip:
    """One pass of the encoder, over a window that is little longer than the speech."""

    def __init__(self, parts: _Parts, samples: Samples, language: str) -> None:
        self._parts, self._samples = parts, samples
        self._tokenizer = _tokenizer(parts, language)
        self._seconds = math.ceil(len(samples) / RATE)
        self._encode(min(max(self._seconds + _SILENCE_SECONDS, _SHORTEST_WINDOW_SECONDS), MAX_SPEECH_SECONDS))

    def _encode(self, seconds: int) -> None:
        padded = np.pad(self._samples, (0, seconds * RATE - len(self._samples)))
        self._window = seconds
        self._encoded = np.array(
            self._parts.network.encode(_stored(self._parts.spectrogram(padded, padding=0)[np.newaxis]))
        )

    def transcribe(self, digits: bool) -> FreeText:
        most = min(_TOKENS_PER_SECOND * (self._seconds + 1), _MOST_TOKENS)
        [result] = self._parts.network.generate(
            _stored(self._encoded),
            [[*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]],
            beam_size=1,
            max_length=2 * most,  # CTranslate2 keeps half of it for a prompt
            suppress_tokens=[-1, *(() if digits else self._parts.digits)],
            return_logits_vocab=True,
            return_no_speech_prob=True,
        )
        tokens = result.sequences_ids[0]
        text = self._tokenizer.decode(tokens).strip()
        if (len(tokens) >= most or _repeats(tokens)) and self._window < MAX_SPEECH_SECONDS:
            self._encode(MAX_SPEECH_SECONDS)
            return self.transcribe(digits)
        rivals = sorted(self._rivals(tokens, result.logits[0]), reverse=True)
        return FreeText(text, [rival for _, rival in rivals], min((1 - result.no_speech_prob) / _SPEECH_SURE_FROM, 1.0))

    def _rivals(self, tokens: list[int], steps: Sequence[Any]) -> Iterator[tuple[float, str]]:
        """Yield the texts in which a token that was passed over replaces a chosen one, or stands before it."""
        for at, step in enumerate(steps[: len(tokens)]):
            logits = np.array(step).ravel()
            chances = np.exp(logits - logits.max())
            chances /= chances.sum()
            likely = np.flatnonzero(chances[: self._tokenizer.eot] >= _RIVAL_FROM)
            for token in sorted(set(likely.tolist()) - {tokens[at]}, key=lambda one: -chances[one])[:_RIVALS_PER_TOKEN]:
                skips_one = [token] == tokens[at + 1 : at + 2]
                for rest in [at + 2] if skips_one else [at + 1, at]:
                    yield float(chances[token]), self._tokenizer.decode([*tokens[:at], token, *tokens[rest:]]).strip()

    def likelihoods(self, texts: Sequence[str]) -> list[float]:
        sequences = [self._tokenizer.encode(f" {text}")[: 2 * _MOST_TOKENS] for text in texts]
        # One at a time, since 8-bit arithmetic would let the texts of a batch affect each other.
        return [self._likelihood(tokens) for tokens in sequences]

    def _likelihood(self, tokens: list[int]) -> float:
        frames = 2 * self._encoded.shape[1]
        [forced] = self._parts.network.align(
            _stored(self._encoded), self._tokenizer.sot_sequence, [tokens], frames, median_filter_width=1
        )
        return float(np.log(np.maximum(forced.text_token_probs, 1e-12)).sum())


def _repeats(tokens: Sequence[int]) -> bool:
    """Return whether a run of four tokens recurs, as when a short window makes Whisper begin again."""
    runs = [tuple(tokens[at : at + 4]) for at in range(len(tokens) - 3)]
    return len(set(runs)) < len(runs)


def _stored(array: NDArray[Any]) -> Any:
    return load_engine().StorageView.from_array(np.ascontiguousarray(array, np.float32))
