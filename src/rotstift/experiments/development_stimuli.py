"""Recognising the stimuli on which Rotstift's own scorers were developed, so that they do not pass as unknown."""

import hashlib
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from rotstift.language.text import answer_key


def digest(stimulus: str) -> str:
    """Return a short hash of a stimulus, which stands for a sentence that may not be ours to publish."""
    return hashlib.sha256(answer_key(stimulus).encode()).hexdigest()[:8]


def development_corpora(stimuli: Iterable[str]) -> tuple[str, ...]:
    """Return the names of the development corpora that hold any of these stimuli."""
    corpora = tomllib.loads(files(__package__).joinpath("development_stimuli.toml").read_text(encoding="utf-8"))
    digests = set(map(digest, set(stimuli)))
    return tuple(name for name, known in corpora.items() if digests.intersection(known.split()))
