"""Run the tests with the lowest version of each dependency that pyproject.toml allows. It needs the extra `dev`.

python scripts/lowest_versions.py [arguments for pytest]
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]


def main(arguments: list[str]) -> int:
    os.chdir(ROOT)
    with TemporaryDirectory() as folder:
        lowest, environment = Path(folder, "lowest.txt"), Path(folder, "venv")
        python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
        options = ["--python", python, "--only-binary", ":all:"]
        resolve = ["compile", "pyproject.toml", "--resolution", "lowest-direct", "--output-file", lowest]
        subprocess.run([*UV, "pip", *resolve, *options], check=True)
        # The test tools have no bounds, and come in their newest versions.
        install = ["install", "--editable", ".[dev]", "--constraint", lowest]
        subprocess.run([*UV, "pip", *install, *options], check=True)
        return subprocess.call([python, "-m", "pytest", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
