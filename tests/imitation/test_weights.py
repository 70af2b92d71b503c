import re
from pathlib import Path

import pytest

from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.score import weights
from rotstift.imitation.score.fitting import fit_weights
from rotstift.imitation.score.weights import parse_weights, prior_weights

SHIPPED = Path(weights.__file__).with_name("weights.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("grammar", "replaced noun"),
        ("judged_grammar", "order verb"),
        ("sense", "replaced noun"),
        ("slip", "form malformed"),
        ("loss", "garbled"),
    ],
)
def test_a_file_that_lacks_a_weight_is_refused(topic, name):
    before, heading, rest = SHIPPED.partition(f"[{topic}]")
    with pytest.raises(ValueError, match=rf"\[{topic}\] lacks a weight for: {name}$"):
        parse_weights(before + heading + re.sub(f'"{name}" = .*', "", rest, count=1))


def test_a_file_with_an_unknown_type_of_change_is_refused():
    with pytest.raises(ValueError, match="unknown weights: form misspelt"):
        parse_weights(SHIPPED.replace("[grammar]", '[grammar]\n"form misspelt" = 1.0'))


def test_a_placeholder_is_no_weight():
    with pytest.raises(ValueError, match=r"0 in place of a weight for: form noun$"):
        parse_weights(re.sub('"form noun" = .*', '"form noun" = 0.0', SHIPPED, count=1))


def test_every_type_of_change_has_a_right_and_a_wrong_category():
    assert all(len(set(change_type.categories)) == 2 for change_type in ChangeType)


def test_fitting_gives_every_type_a_weight_and_moves_only_those_that_the_scores_speak_of():
    pairs = [("Wir warten auf den Bus.", "Wir warten für den Bus.")] * 20
    fitted, priors = fit_weights(pairs, [3] * 20, use_model=False), prior_weights()["grammar"]
    assert priors[ChangeType.PREPOSITION_REPLACED] < 0 < fitted["grammar"][ChangeType.PREPOSITION_REPLACED]
    assert fitted["grammar"][ChangeType.ORDER_VERB] == priors[ChangeType.ORDER_VERB]
    assert set(fitted["grammar"]) == set(fitted["judged_grammar"]) - {"judge"} == set(ChangeType)
