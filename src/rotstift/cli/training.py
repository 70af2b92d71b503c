"""The options that `train` and `experiment` share."""

from dataclasses import asdict
from typing import Any

import click

from rotstift.cli.options import Decorator, together
from rotstift.experiments.settings import TrainingSettings

_HELP = {
    "encoder": "The pretrained model: a name on the Hugging Face hub, or a folder.  "
    "[default: the paper's for German, else a multilingual one]",
    "learning_rate": "Adam's learning rate.",
    "epsilon": "Adam's epsilon.",
    "batch_size": "Responses per step.",
    "epochs": "The most passes over the data.",
    "patience": "Stop after so many passes without a lower validation loss.",
    "mixed_precision": "Train in bfloat16: faster on recent GPUs and processors, slower on old ones.",
    "seed": "For the split and the training.",
}
_DEFAULTS = asdict(TrainingSettings())


def _option(name: str) -> Decorator:
    default, flag = _DEFAULTS[name], f"--{name.replace('_', '-')}"
    return click.option(flag, default=default, is_flag=default is False, show_default=default != "", help=_HELP[name])


# Gives a command a keyword argument for each setting, with the paper's as defaults.
training_options = together(*map(_option, _HELP))


def pop_training_settings(options: dict[str, Any]) -> TrainingSettings:
    """Remove the settings from a command's keyword arguments."""
    return TrainingSettings(**{name: options.pop(name) for name in _DEFAULTS if name in options})
