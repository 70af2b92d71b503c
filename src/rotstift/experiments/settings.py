"""What a user can choose in the experiments, with the defaults: methods, scorers and the settings of training."""

from dataclasses import asdict, dataclass

from rotstift.errors import InputError
from rotstift.messages import Message

METHODS = {
    "adaptive": Message("Rotstift's default, which learns from each decision."),
    "paper": Message(
        "The clustering of Horbach et al. (2014) at each threshold, in the best of their four conditions. "
        "The threshold and the condition are chosen in hindsight, so it has no stop rule."
    ),
    "paper-40": Message(
        "That clustering as a rater gets it in Rotstift: one threshold that leaves 40% to grade, then spot checks."
    ),
    "uncertainty": Message("Logistic regression on character n-grams, which asks for the answer it is least sure of."),
}
DEFAULT_METHODS = ("adaptive", "paper", "paper-40")
FEWEST_ANSWERS = 15
ORDERS = 20

SCORERS = {
    "neural-unweighted": Message("The paper's transformer, trained here on the training set."),
    "neural": Message("The paper's transformer, trained here on the training set, with class weights."),
    "paper-rules": Message("The paper's rules, with its similarity threshold of 0.987."),
    "paper-rules-tuned": Message("The paper's rules, with the similarity threshold that fits the training set best."),
    "rules": Message("Rotstift's scorer without a language model."),
    "hybrid": Message("Rotstift's default scorer."),
}


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    """How the neural scorer is trained. The defaults are the weighted model's in Chifligarov et al. (2025, 4.1).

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
            if not asdict(self)[name] > 0:
                raise InputError("The setting {name} must be above 0.", name=name)
        if not 0 <= self.seed < 2**32:
            raise InputError("The seed must be a whole number from 0 to {most}.", most=2**32 - 1)
