"""The small fitted network that turns a masked model's word vectors into a judgement."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rotstift.imitation.judge.reading import NO_WORD, Rows, groups
from rotstift.models.network import Vectors

Matrix = NDArray[np.float64]
GROUPS = 3


@dataclass(frozen=True, eq=False)
class Probe:
    """The network's matrices. `calibration` has a slope and an intercept for each of the two log-odds."""

    projection: Matrix
    projection_bias: Matrix
    hidden: Matrix
    role_bias: Matrix
    output: Matrix
    output_bias: Matrix
    calibration: Matrix

    def log_odds(self, rows: Rows, stimulus_states: Vectors, changed_states: Vectors) -> Matrix:
        """Return the log-odds that the changed sentence is grammatical, and that it is meaningful if so."""
        old, new = (
            (states[at] @ self.projection + self.projection_bias) * (at != NO_WORD)[:, None]
            for states, at in zip((stimulus_states, changed_states), rows.positions.T, strict=True)
        )
        signs = np.column_stack([old, new, np.abs(new - old), rows.shifts]) @ self.hidden + self.role_bias[rows.roles]
        group = groups(rows.roles)
        strongest = np.concatenate([signs[group == number].max(axis=0, initial=0) for number in range(GROUPS)])
        fine, ungrammatical, senseless = strongest @ self.output + self.output_bias
        raw = np.array([np.logaddexp(fine, senseless) - ungrammatical, fine - senseless])
        calibrated: Matrix = raw * self.calibration[:, 0] + self.calibration[:, 1]
        return calibrated


def parse_probe(text: str) -> Probe:
    """Read a probe from JSON, which holds each matrix as whole numbers and the unit that they count."""
    matrices = json.loads(text)["matrices"]
    return Probe(**{name: np.array(matrix["values"]) * matrix["unit"] for name, matrix in matrices.items()})


@cache
def shipped_probe(language: str) -> Probe:
    return parse_probe(Path(__file__).with_name(f"{language}.json").read_text(encoding="utf-8"))
