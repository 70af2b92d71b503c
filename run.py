"""Run Rotstift from this folder, setting up what it needs in .venv first.

python run.py demo      or any other command of Rotstift
python run.py test      the tests; further arguments go to pytest
python run.py install-speech      what recordings need; the first recording does this by itself
"""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FAILED = """The installation failed; pip gives the cause above.
If it could not connect: check the network, and run the command again.
If it found no version of a package, or could not build one: that package is not made for Python {python} on {system}.
Delete the folder .venv, and run the command with an earlier 64-bit Python, from 3.11 on."""


def install(extras: str) -> None:
    """Install Rotstift with these extras into .venv, unless that was done since pyproject.toml last changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two.", file=sys.stderr)
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # An older release with a wheel for this system is better than a newer one that would have to be compiled.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit(FAILED.format(python=platform.python_version(), system=sysconfig.get_platform()))
    stamp.write_text(wanted, encoding="utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python runs first
        sys.exit("Rotstift needs Python 3.11 or newer.")
    if arguments == ["install-speech"]:
        install("[speech]")
        return 0
    testing = arguments[:1] == ["test"]
    # Once the extra is there, it keeps up with pyproject.toml like the rest.
    install("[dev,speech]" if testing else "[speech]" if (ENVIRONMENT / "installed[speech]").exists() else "")
    # Rotstift calls this file when it meets its first recording, on the command line or in the browser.
    os.environ["ROTSTIFT_INSTALLER"] = str(ROOT / "run.py")
    command = ["pytest", *arguments[1:]] if testing else ["rotstift", *arguments]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), "-m", *command])
    # Ctrl-C and Ctrl-Break reach the child too, which then closes its project.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: None)
    return subprocess.call([PYTHON, "-m", *command])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
