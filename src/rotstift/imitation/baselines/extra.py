"""The libraries of the extra `research`, which the base install does not have."""

from importlib import import_module
from typing import Any

from rotstift.errors import ModelError


def require(library: str) -> Any:
    """Import spaCy, torch or transformers, or say how to get them."""
    try:
        return import_module(library)
    except ImportError as error:
        raise ModelError(
            "This needs {library}, which comes with the extra “research”. "
            'In your clone of Rotstift, run: pip install ".[research]"',
            library=library,
        ) from error
