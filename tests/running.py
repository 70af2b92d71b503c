"""Rotstift as a user starts it: a process of its own that prints a link."""

import subprocess
import sys
from contextlib import contextmanager

import httpx2


@contextmanager
def serving(folder, *arguments, python=sys.executable):
    """Yield the process and its link. It is killed at the end, as by a crash."""
    command = [python, "-m", "rotstift", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, next(line.strip() for line in process.stdout if line.startswith("http"))
        finally:
            process.kill()


@contextmanager
def entered(link):
    """Yield a client that has followed the link."""
    with httpx2.Client(base_url=link.partition("/?")[0], follow_redirects=True, trust_env=False, timeout=300) as client:
        assert client.get(link).status_code == 200
        yield client
