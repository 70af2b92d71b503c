import os
import subprocess
import sys
from pathlib import Path

import pytest

from rotstift.cli.shares import in_shares
from rotstift.errors import InputError

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Work is shared on Linux only"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
RESPONSES = Path(__file__).parents[2] / "benchmarks" / "data" / "weit_simulated.csv"


def test_each_share_has_a_process_and_none_is_left():
    shares, processes = zip(*in_shares(lambda share: [(share, os.getpid())], 3), strict=True)
    assert (shares, len(set(processes))) == ((0, 1, 2), 3)
    assert not any(Path(f"/proc/{child}").exists() for child in processes[1:])


def test_share_whose_process_dies_is_done_again():
    parent = os.getpid()
    assert in_shares(lambda share: [share] if os.getpid() == parent else os._exit(1), 3) == [0, 1, 2]


@pytest.mark.parametrize("faulty", [0, 1])
def test_error_in_any_share_reaches_the_user(faulty):
    def work(share):
        if share == faulty:
            raise InputError("No good.")
        return ["more than a pipe holds"] * 100_000

    with pytest.raises(InputError, match="No good"):
        in_shares(work, 2)


def test_shared_scoring_gives_the_same_table():
    def table(shares):
        code = f"""
import rotstift.cli.commands.score as score
score.possible_shares, score._LEAST_SHARE = lambda: {shares}, 1
score.command()"""
        command = [sys.executable, "-c", code, RESPONSES, "--scorer", "rules"]
        ran = subprocess.run(command, capture_output=True, check=True)
        return ran.stdout, ran.stderr

    alone = table(1)
    assert (table(3), alone[0].count(b"\n") > 800) == (alone, True)
