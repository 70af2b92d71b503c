import re
import subprocess
import sys
from pathlib import Path


def test_killed_server_has_every_acknowledged_decision():
    script = Path(__file__).parents[2] / "scripts" / "kill_server.py"
    ran = subprocess.run([sys.executable, script, "--kills", "3"], capture_output=True, encoding="utf-8", check=False)
    assert re.match(r"3 kills, [1-9]\d* acknowledged decisions, none lost\n", ran.stdout), ran.stderr
