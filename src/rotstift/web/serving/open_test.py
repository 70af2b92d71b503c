"""A test that is open to learners: their own port, and the scoring of what they send."""

import json
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from rotstift.errors import InputError, OutputError
from rotstift.files import data_folder, replacing
from rotstift.project import Project, fingerprint
from rotstift.project.giving.preparing import given_test
from rotstift.project.giving.scoring import LiveScoring
from rotstift.project.giving.stimuli import check_recorded
from rotstift.project.giving.turns import Proctor
from rotstift.web.serving import certificates, ports
from rotstift.web.serving.sockets import LOCAL_HOSTS, LOOPBACK, listen
from rotstift.web.serving.threads import ServerThread
from rotstift.web.taking.app import LearnersApp

# A test that was left open opens again with its project for this long: after a crash, but not next week.
RESUMED_WITHIN_SECONDS = 12 * 3600


class OpenTest:
    """Serves a project's test to learners: on this machine, or with a `host` on the network, over TLS.

    `address` is their link. Without a `certificate` and its `key`, the network gets one of our own making.
    `hear` is called when recordings have arrived, and must not block.
    """

    def __init__(
        self,
        project: Project,
        port: int = 0,
        host: str = "",
        certificate: Path | None = None,
        key: Path | None = None,
        *,
        hear: Callable[[], None] | None = None,
    ) -> None:
        check_recorded(project.store, given_test(project))
        self._project, self.fingerprint, self.self_signed = project, "", bool(host) and certificate is None
        files = None
        if host:
            host = certificates.checked_host(host)
            files = (certificate, key or certificate) if certificate else certificates.self_signed(host)
            self.fingerprint = certificates.fingerprint(*files)
        with ExitStack() as stack:
            listening = stack.enter_context(_listen(project, host or LOOPBACK, port))
            self.host, self.port = host, listening.getsockname()[1]
            self.address = f"https://{host}:{self.port}" if host else f"http://{LOOPBACK}:{self.port}"
            stack.callback(LiveScoring(project, hear).stop)
            proctor = Proctor(project)
            stack.callback(proctor.close)
            app = LearnersApp(project, proctor).behind_gate([host] if host else LOCAL_HOSTS)
            stack.callback(ServerThread(app, listening, files).stop)
            self._remember(None if self.self_signed else files)
            self._running = stack.pop_all()

    @classmethod
    def resumed(cls, project: Project, hear: Callable[[], None] | None = None) -> Self | None:
        """Open the test as it was, if Rotstift ended while it was open."""
        note = _note(project)
        with suppress(OSError, ValueError, KeyError):
            was = json.loads(note.read_text(encoding="utf-8"))
            if time.time() - was["opened"] < RESUMED_WITHIN_SECONDS:
                certificate = note.with_suffix(".pem") if was["certificate"] else None
                resumed = cls(project, was["port"], was["host"], certificate, hear=hear)
                note.write_text(json.dumps(was), encoding="utf-8")  # reopening does not prolong it
                return resumed
        _forget(project)
        return None

    def _remember(self, certificate: tuple[Path, Path] | None) -> None:
        """Note that the test is open. That is kept outside the project, so that no copy of it opens a port."""
        note = _note(self._project)
        with suppress(OSError, OutputError):  # Then it has to be opened by hand after a restart.
            note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if certificate:
                with replacing(note.with_suffix(".pem")) as scratch:
                    scratch.touch(mode=0o600)
                    scratch.write_bytes(b"\n".join(file.read_bytes() for file in dict.fromkeys(certificate)))
            was = {"opened": time.time(), "host": self.host, "port": self.port, "certificate": bool(certificate)}
            with replacing(note) as scratch:
                scratch.write_text(json.dumps(was), encoding="utf-8")

    def stop(self) -> None:
        """Stop serving, because the project is being closed. The test opens again with it."""
        self._running.close()

    def close(self) -> None:
        """End the test. No learner gets in until it is opened again."""
        _forget(self._project)
        self.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _listen(project: Project, host: str, port: int) -> socket.socket:
    for preferred in () if port else ports.for_learners(project):
        with suppress(InputError):
            return listen(host, preferred)
    return listen(host, port)


def _note(project: Project) -> Path:
    return (
        data_folder() / "open tests" / f"{fingerprint(project.path.resolve().as_uri(), project.settings.origin)}.json"
    )


def _forget(project: Project) -> None:
    for suffix in (".json", ".pem"):
        with suppress(OSError):
            _note(project).with_suffix(suffix).unlink()
