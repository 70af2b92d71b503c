"""Reading the weights of the rubric's questions. `priors.toml` explains each table."""

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.classify.loss import Loss

# Log-odds, by the topic of a question and the name of a feature.
Weights = Mapping[str, Mapping[str, float]]
# The language of the only rated responses there are. Everything but the grammar of other languages is fitted to it.
MEASURED_LANGUAGE = "de"
_FOLDER = Path(__file__).parent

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
    "noise": ["first", "further", "typo", "spelling", "unmeasured"],
}
_JUDGED_TABLES = {f"judged_{topic}": ["judge", *_TABLES[topic]] for topic in ("grammar", "sense")}


def parse_weights(text: str, replacements: str = "", *, judged: bool = True) -> Weights:
    """Read a weight file, and refuse one that lacks a weight or has an unknown one.

    The tables in `replacements` take the place of its own. Only with `judged` does it need the tables that hold
    where the language model was asked.
    """
    weights = tomllib.loads(text) | tomllib.loads(replacements)
    tables = {**_TABLES, **_JUDGED_TABLES} if judged else _TABLES
    for topic, names in tables.items():
        given = set(weights.get(topic, ()))
        if missing := set(names) - given:
            raise ValueError(f"[{topic}] lacks a weight for: {', '.join(sorted(missing))}")
        if unknown := given - set(names):
            raise ValueError(f"[{topic}] has unknown weights: {', '.join(sorted(unknown))}")
    # A placeholder would pass for even odds.
    if unset := [name for name, weight in weights["grammar"].items() if not weight]:
        raise ValueError(f"[grammar] has 0 in place of a weight for: {', '.join(unset)}")
    return weights


@cache
def shipped_weights(language: str = MEASURED_LANGUAGE) -> Weights:
    """Return a language's weights: German's, with the tables of its own file in their place if it has one."""
    own = weights_file(language)
    german = weights_file(MEASURED_LANGUAGE).read_text(encoding="utf-8")
    if language == MEASURED_LANGUAGE:
        weights = parse_weights(german)
        return {**weights, "noise": {**weights["noise"], "unmeasured": 0.0}}
    return parse_weights(german, own.read_text(encoding="utf-8") if own.exists() else "")


def weights_file(language: str) -> Path:
    return _FOLDER / ("weights.toml" if language == MEASURED_LANGUAGE else f"weights_{language}.toml")


def prior_weights() -> Weights:
    """Return the weights that fitting starts from."""
    return parse_weights((_FOLDER / "priors.toml").read_text(encoding="utf-8"), judged=False)
