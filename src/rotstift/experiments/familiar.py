"""Which stimuli Rotstift's own scorers have met before."""

import hashlib
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from rotstift.language.text import answer_key


def digest(stimulus: str) -> str:
    """Stands for a sentence that may not be ours to publish."""
    return hashlib.sha256(answer_key(stimulus).encode()).hexdigest()[:8]


def development_corpora(stimuli: Iterable[str]) -> tuple[str, ...]:
    """The names of the development corpora that hold any of these stimuli."""
    corpora = tomllib.loads(files(__package__).joinpath("familiar.toml").read_text(encoding="utf-8"))
    digests = set(map(digest, set(stimuli)))
    return tuple(name for name, known in corpora.items() if digests.intersection(known.split()))
