"""The extra `speech`, which run.py lets us install when a recording first needs it."""

import os
import subprocess
import sys
import threading
from importlib import invalidate_caches
from importlib.util import find_spec

from rotstift.errors import ModelError

# run.py puts its own path here. Whoever installed Rotstift in another way looks after their own environment.
INSTALLER_VARIABLE = "ROTSTIFT_INSTALLER"
_PACKAGES = ("av", "faster_whisper", "onnxruntime")
_installing = threading.Lock()


def has_extra() -> bool:
    return all(map(find_spec, _PACKAGES))


def require_extra() -> None:
    """Make sure that the libraries for recordings are there. Installing them takes a minute or two."""
    with _installing:
        if has_extra():
            return
        if not (installer := os.environ.get(INSTALLER_VARIABLE)):
            raise ModelError(
                "Recordings need the extra “speech”. Start Rotstift with run.py, which installs it, or run this in "
                "Rotstift's folder: pip install .[speech]"
            )
        # Standard output may be the table of scores.
        failed = subprocess.call([sys.executable, installer, "install-speech"], stdout=subprocess.DEVNULL)
        invalidate_caches()
        if failed or not has_extra():
            raise ModelError(
                "The libraries for recordings could not be installed. The window in which Rotstift runs gives the "
                "cause. Check the network, and try again."
            )
