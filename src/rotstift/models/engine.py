"""CTranslate2, the library that runs the models."""

import sys
from importlib import import_module
from typing import Any

from rotstift.errors import ModelError
from rotstift.messages import Message
from rotstift.models.hub import WAYS_OUT

_INSTALL_AGAIN = Message("Install Rotstift again.")
# Its Windows wheel needs MSVCP140.dll, which neither it nor Python brings along.
_INSTALL_RUNTIME = Message(
    "It needs the Microsoft Visual C++ Redistributable. Install that from {address}, and start Rotstift again.",
    address="https://aka.ms/vs/17/release/vc_redist.x64.exe",
)


def load_engine() -> Any:
    """Import CTranslate2, or say what to install."""
    try:
        return import_module("ctranslate2")
    except (OSError, ImportError) as error:
        lacks_runtime = sys.platform == "win32" and not isinstance(error, ModuleNotFoundError)
        raise ModelError(
            "The library CTranslate2, which runs the models, could not be loaded ({cause}). {remedy} {ways_out}",
            cause=error,
            remedy=_INSTALL_RUNTIME if lacks_runtime else _INSTALL_AGAIN,
            ways_out=WAYS_OUT,
        ) from error
