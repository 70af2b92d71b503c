import runpy
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from rotstift import read_responses
from rotstift.errors import InputError
from rotstift.experiments.development_stimuli import development_corpora, digest
from rotstift.experiments.split import paper_split, scored_imitations
from rotstift.imitation import load_rubric
from rotstift.records import Response

WEIT = load_rubric("weit")


def sitting(people, items):
    """Item n has n syllables."""
    return [
        Response(f"p{person}", str(item), f"ja {person}", stimulus=" ".join(["ja"] * item), score=float(person % 5))
        for item in range(1, items + 1)
        for person in range(people)
    ]


def test_a_file_of_the_papers_size_gets_the_papers_split():
    responses = sitting(195, 20)
    split = paper_split(responses, WEIT, "de")
    assert [len(part) for part in split.parts().values()] == [3260, 125, 125, 390]
    assert split.unknown_items == ("4", "18")
    for part in (split.validation, split.known):
        assert Counter(response.score for response in part) == dict.fromkeys(range(5), 25)
    assert Counter(split.training + split.validation + split.test) == Counter(responses)


def test_the_seed_decides_the_split_and_the_order_of_the_file_does_not():
    responses = sitting(30, 6)
    known = paper_split(responses, WEIT, "de").known
    assert paper_split(responses[::-1], WEIT, "de").known == known
    assert paper_split(responses, WEIT, "de", seed=1).known != known


def test_an_unknown_stimulus_is_held_out_under_all_its_names():
    responses = sitting(30, 4)
    responses += [replace(response, item="2b") for response in responses if response.item == "2"]
    assert paper_split(responses, WEIT, "de", ["2"]).unknown_items == ("2", "2b")


@pytest.mark.parametrize(
    ("responses", "unknown", "cause"),
    [
        (sitting(30, 1), [], "No item is left"),
        (sitting(30, 3), ["9"], "the item “9”"),
        (sitting(2, 3), [], "too few"),
    ],
)
def test_a_file_that_cannot_be_split_is_refused(responses, unknown, cause):
    with pytest.raises(InputError, match=cause):
        paper_split(responses, WEIT, "de", unknown)


def test_unscored_responses_are_counted_and_blank_ones_kept():
    first, second, third = sitting(3, 1)
    usable, left_out = scored_imitations([replace(first, text=""), second, replace(third, score=None)], WEIT)
    assert [response.score for response in usable] == [0, 1]
    assert list(map(str, left_out)) == ["Responses left out because they have no score: 1."]
    with pytest.raises(InputError, match="The score 7 of “p2” for the item “1” is not on the scale"):
        scored_imitations([first, replace(third, score=7)], WEIT)


def test_stimuli_that_our_scorers_were_developed_on_are_recognised():
    assert development_corpora(["bei einem Praktikum lernt man viel"]) == ("weit_simulated",)
    assert development_corpora(["Der Zug kommt heute später."]) == ()


def test_every_stimulus_that_the_shipped_weights_were_fitted_on_is_recognised(monkeypatch):
    root = Path(__file__).parents[2]
    monkeypatch.syspath_prepend(root / "scripts")
    for name in runpy.run_path(str(root / "scripts" / "fit_imitation.py"))["SIMULATED"]:
        for stimulus in {response.stimulus for response in read_responses(root / "benchmarks" / "data" / name)}:
            assert development_corpora([stimulus]), f"Add {digest(stimulus)} to experiments/development_stimuli.toml"
