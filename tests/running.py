"""Rotstift as a user starts it: a process of its own that prints a link."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(folder, *arguments, python=sys.executable):
    """Yield the process and its link. It is killed at the end, as by a crash."""
    command = [python, "-m", "rotstift", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, next(line.strip() for line in process.stdout if line.startswith("http"))
        finally:
            process.kill()
