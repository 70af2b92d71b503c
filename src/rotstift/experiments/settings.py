"""The paper's settings, in a module light enough for the command line's help to show them."""

from dataclasses import dataclass

from rotstift.errors import InputError


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    """The defaults are those of the weighted model in Chifligarov et al. (2025, section 4.1).

    An empty `encoder` is chosen by the language of the stimuli.
    """

    encoder: str = ""
    weighted: bool = True
    learning_rate: float = 1e-5
    epsilon: float = 1.5e-3
    batch_size: int = 16
    epochs: int = 50
    patience: int = 5
    mixed_precision: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("learning_rate", "epsilon", "batch_size", "epochs", "patience"):
            if not getattr(self, name) > 0:
                raise InputError("The setting {name} must be above 0.", name=name)
        if not 0 <= self.seed < 2**32:
            raise InputError("The seed must be a whole number from 0 to {most}.", most=2**32 - 1)
