"""Training the judge's network. `rotstift.imitation.judge.probe` runs the same network without torch."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from fit_grammar_examples import FINE, SENSELESS, UNGRAMMATICAL, WRONG, Example, Words
from torch import nn

from rotstift.imitation.judge.pairing import LinkRole
from rotstift.imitation.judge.probe import GROUPS
from rotstift.imitation.judge.reading import MOST_ROWS, NO_WORD, groups, read_change

PROJECTED, HIDDEN = 24, 64
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.25, 0.1
EPOCHS, BATCH, RATE, DECAY = 6, 128, 3e-3, 0.4
# The outputs that each label allows.
ALLOWED = {FINE: (1, 0, 0), UNGRAMMATICAL: (0, 1, 0), SENSELESS: (0, 0, 1), WRONG: (0, 1, 1)}


class Table(NamedTuple):
    """All examples. `places` index `vectors`, whose first row stands for no word; padding has the group -1."""

    vectors: torch.Tensor
    mean: np.ndarray
    spread: np.ndarray
    places: torch.Tensor
    roles: torch.Tensor
    groups: torch.Tensor
    shifts: torch.Tensor
    allowed: torch.Tensor


def tabulate(examples: Sequence[Example], states: Mapping[Words, np.ndarray]) -> Table:
    sentences = list(dict.fromkeys(words for example in examples for words in example[:2]))
    starts = dict(zip(sentences, np.cumsum([1, *(len(states[words]) for words in sentences)]), strict=False))
    sample = np.concatenate([states[words] for words in sentences[::10]], dtype=np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    standardised = (torch.from_numpy((states[words] - mean) / spread).half() for words in sentences)
    vectors = torch.cat([torch.zeros(1, len(mean), dtype=torch.half), *standardised])
    shape = len(examples), MOST_ROWS
    places, roles, group = np.zeros((*shape, 2), np.intp), np.zeros(shape, np.intp), np.full(shape, -1)
    shifts = np.zeros(shape, np.float32)
    for index, (stimulus, changed, *_) in enumerate(examples):
        rows = read_change(stimulus, changed, states[stimulus].astype(np.float32), states[changed].astype(np.float32))
        used = index, slice(len(rows.roles))
        places[used] = np.where(rows.positions == NO_WORD, 0, rows.positions + (starts[stimulus], starts[changed]))  # noqa: RUF005
        roles[used], group[used], shifts[used] = rows.roles, groups(rows.roles), rows.shifts
    allowed = torch.tensor([ALLOWED[example.label] for example in examples]).bool()
    return Table(vectors, mean, spread, *map(torch.from_numpy, (places, roles, group, shifts)), allowed)


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, PROJECTED, bias=False)
        self.hidden = nn.Linear(3 * PROJECTED + 1, HIDDEN, bias=False)
        self.role_bias = nn.Parameter(0.1 * torch.randn(len(LinkRole), HIDDEN))
        self.output = nn.Linear(GROUPS * HIDDEN, 3)

    def forward(self, table: Table, batch: torch.Tensor) -> torch.Tensor:
        group = table.groups[batch]
        used = group >= 0
        kept = nn.functional.dropout(torch.ones(self.projection.in_features), INPUT_DROPOUT, self.training)
        vectors = table.vectors[table.places[batch][used]].float()
        old, new = nn.functional.linear(vectors, self.projection.weight * kept).unbind(1)
        rows = torch.column_stack([old, new, (new - old).abs(), table.shifts[batch][used]])
        rows = (self.hidden(rows) + self.role_bias[table.roles[batch][used]]).relu()
        signs = torch.zeros(*group.shape, HIDDEN)
        signs[used] = nn.functional.dropout(rows, HIDDEN_DROPOUT, self.training)
        return self.output(torch.cat([(signs * (group == g)[..., None]).amax(1) for g in range(GROUPS)], 1))


def train(table: Table, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return the matrices of a `Probe`. An example's weight is how often an epoch draws it, on average."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    counts = (np.floor(weights + random.random(len(weights))).astype(int) for _ in range(EPOCHS))
    order = np.concatenate([random.permutation(np.repeat(np.arange(len(weights)), count)) for count in counts])
    batches = torch.from_numpy(order).split(BATCH)
    network = Network(len(table.mean))
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        log_probabilities = network(table, batch).log_softmax(1).masked_fill(~table.allowed[batch], -1e9)
        optimiser.zero_grad()
        (-log_probabilities.logsumexp(1).mean()).backward()
        optimiser.step()
        schedule.step()
    fitted = {name.removesuffix(".weight"): value.numpy() for name, value in network.state_dict().items()}
    projection = rounded(fitted["projection"].T / table.spread[:, None])
    return {
        "projection": projection,
        "projection_bias": -table.mean @ projection,
        "hidden": fitted["hidden"].T,
        "role_bias": fitted["role_bias"],
        "output": fitted["output"].T,
        "output_bias": fitted["output.bias"],
        "calibration": np.array([[1.0, 0.0], [1.0, 0.0]]),
    }


def _whole_numbers(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    unit = float(f"{np.abs(matrix).max() / (99 if matrix.size > 1000 else 999):.3g}")
    return np.rint(matrix / unit).astype(int), unit


def rounded(matrix: np.ndarray) -> np.ndarray:
    values, unit = _whole_numbers(matrix)
    return values * unit


def as_json(matrices: Mapping[str, np.ndarray], about: Sequence[str]) -> str:
    """Write the matrices as JSON, with one line for each row."""
    parts = []
    for name, matrix in matrices.items():
        values, unit = _whole_numbers(matrix)
        rows = json.dumps(values.tolist(), separators=(",", ":")).replace("],[", "],\n[")
        parts.append(f'"{name}": {{"unit": {unit}, "values":\n{rows}}}')
    return '{"about": ' + json.dumps(about, indent=2) + ',\n"matrices": {\n' + ",\n".join(parts) + "\n}}\n"
