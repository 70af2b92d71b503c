"""Reading the weights of the rubric's questions. `priors.toml` explains each table."""

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.classify.loss import Loss

# Log-odds, by the topic of a question and the name of a feature.
Weights = Mapping[str, Mapping[str, float]]

# The types of change that may be no more than a misspelling.
MAY_BE_SLIPS = frozenset(
    {
        ChangeType.FORM_MALFORMED,
        ChangeType.FORM_MALFORMED_NOUN,
        ChangeType.REPLACED_LOOKALIKE,
        ChangeType.REPLACED_RARE_LOOKALIKE,
    }
)
# The types with a weight of their own for whether the sentence still makes sense. The others share the bias.
OFTEN_SENSELESS = frozenset(
    {
        ChangeType.REPLACED_LOOKALIKE,
        ChangeType.REPLACED_RARE_LOOKALIKE,
        ChangeType.REPLACED_NOUN,
        ChangeType.REPLACED_VERB,
        ChangeType.REPLACED_MODIFIER,
        ChangeType.REPLACED_PART_OF_VERB,
        ChangeType.REPLACED_PART_OF_WORD,
        ChangeType.REPLACED_OTHER_CLASS,
        ChangeType.REPLACED_WORDING,
        ChangeType.REPLACED_VERB_CLASHES,
        ChangeType.ORDER_EXCHANGE,
    }
)
_TABLES: Mapping[str, Collection[str]] = {
    "slip": MAY_BE_SLIPS,
    "grammar": [*ChangeType],
    "sense": ["bias", *OFTEN_SENSELESS],
    "loss": ["bias", *Loss._fields],
    "noise": ["per_deviation"],
}
_JUDGED_TABLES = {f"judged_{topic}": ["judge", *_TABLES[topic]] for topic in ("grammar", "sense")}


def parse_weights(text: str, *, judged: bool = True) -> Weights:
    """Read a weight file, and refuse one that lacks a weight or has an unknown one.

    Only with `judged` does it need the tables that hold where the language model was asked.
    """
    weights = tomllib.loads(text)
    tables = {**_TABLES, **_JUDGED_TABLES} if judged else _TABLES
    for topic, names in tables.items():
        given = set(weights.get(topic, ()))
        if missing := set(names) - given:
            raise ValueError(f"[{topic}] lacks a weight for: {', '.join(sorted(missing))}")
        if unknown := given - set(names):
            raise ValueError(f"[{topic}] has unknown weights: {', '.join(sorted(unknown))}")
    return weights


@cache
def shipped_weights() -> Weights:
    return parse_weights(Path(__file__).with_name("weights.toml").read_text(encoding="utf-8"))


def prior_weights() -> Weights:
    """Return the weights that fitting starts from."""
    return parse_weights(Path(__file__).with_name("priors.toml").read_text(encoding="utf-8"), judged=False)
