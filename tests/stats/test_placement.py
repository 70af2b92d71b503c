import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, nbinom

from rotstift.records import Scale
from rotstift.stats.placement import PlacementItem, bands_reached, place

RIGHT_OR_WRONG = Scale.of([0, 1])


def item(chances, grades, people, answers, weight=1.0):
    return PlacementItem(weight, RIGHT_OR_WRONG, [[1 - p, p] for p in chances], grades, people, answers)


def random_sitting(rng, weights):
    """Four learners who skip and repeat items, with unknown, settled and negative grades."""
    items = []
    for _ in range(3):
        scale = Scale.of([[0, 1], [0, 0.5, 1], [-1, 0, 2], [1, 2, 3]][rng.integers(4)])
        probabilities = rng.dirichlet(np.ones(len(scale)) * 2, 2)
        grades = [None if rng.random() < 0.2 else rng.choice(scale.grades) for _ in range(2)]
        if grades[0] is not None and rng.random() < 0.4:
            probabilities[0] = np.equal(scale.grades, grades[0])
        people = np.append(rng.integers(4, size=4), 3)
        items.append(PlacementItem(rng.choice(weights), scale, probabilities, grades, people, rng.integers(2, size=5)))
    return items


def enumerated(items, cuts):
    """Risks and gains by going through every way in which the answers could truly be graded."""
    answers = [(number, answer) for number in range(len(items)) for answer in range(2)]
    shares = np.array(
        [items[n].weight * np.bincount(items[n].people[items[n].answers == a], minlength=4) for n, a in answers]
    )
    current = np.array([items[n].grades[a] or 0 for n, a in answers], dtype=float)
    risks, gains = np.zeros(4), np.zeros((len(answers), 4))
    for world in itertools.product(*(zip(items[n].scale, items[n].probabilities[a], strict=True) for n, a in answers)):
        truth, chances = np.array(world).T
        true_bands = bands_reached(truth @ shares, cuts)
        risks += chances.prod() * (true_bands != bands_reached(current @ shares, cuts))
        unchecked = truth @ shares + (current - truth)[:, None] * shares
        gains += chances.prod() * abs(true_bands - bands_reached(unchecked, cuts))
    return risks, gains @ (risks > 0)


@pytest.mark.parametrize("seed", range(25))
def test_risks_and_gains_equal_full_enumeration(seed):
    rng = np.random.default_rng(seed)
    items = random_sitting(rng, [1, 2, 0.5, 1 / 3, 0] if seed % 2 else [1, 0.1])
    cuts = rng.choice([0, 0.3, 1, 1.5, 2, 3, 4.2], 2, replace=False).tolist()
    risks, gains = enumerated(items, cuts)
    placement = place(items, cuts)
    assert placement.risks == pytest.approx(risks, abs=1e-4)
    assert np.concatenate(placement.gains) == pytest.approx(gains, abs=1e-4)


def test_a_learners_risk_does_not_depend_on_how_many_others_there_are():
    items = random_sitting(np.random.default_rng(3), [1, 0.5])
    shifts = 4 * np.arange(3000)[:, None]
    crowd = [replace(one, people=(one.people + shifts).ravel(), answers=np.tile(one.answers, 3000)) for one in items]
    few, many = place(items, [1, 2]), place(crowd, [1, 2])
    assert few.risks.any()
    assert np.allclose(many.risks, np.tile(few.risks, 3000), atol=1e-5)
    assert np.concatenate(many.gains) == pytest.approx(3000 * np.concatenate(few.gains), rel=1e-3)


def test_a_total_equal_to_a_cut_reaches_the_level():
    assert bands_reached([0.1 + 0.7, 0.799, 2, 5], [2, 0.8]).tolist() == [1, 0, 2, 2]


def test_the_queue_holds_exactly_the_answers_that_can_move_someone():
    safe = item([1, 0], [1, 0], people=[0, 1, 2], answers=[0, 1, 1], weight=5)
    doubtful = item([0.5, 0.6, 0.9], [1, 1, 1], people=[0, 1, 2], answers=[0, 1, 2])
    queue = place([safe, doubtful], [1]).queue()
    assert [(check.item, check.answer) for check in queue] == [(1, 1), (1, 2)]
    assert place([safe, doubtful], [1]).risks == pytest.approx([0, 0.4, 0.1], abs=1e-5)


def test_an_answer_that_many_gave_comes_first():
    shared = item([0.6, 0.8], [1, 1], people=[0, 1, 2, 3], answers=[0, 1, 1, 1])
    assert place([shared], [1]).queue(limit=1) == [(0, 1, pytest.approx(0.6, abs=1e-5))]


def test_an_unknown_grade_is_a_risk_unless_the_level_is_safe_without_it():
    known = item([1, 0], [1, 0], people=[0, 1], answers=[0, 1])
    unknown = item([0.5], [None], people=[0, 1], answers=[0, 0])
    assert place([known, unknown], [1]).risks == pytest.approx([0, 0.5], abs=1e-5)


def test_awkward_weights_never_put_a_nearly_certain_learner_at_risk():
    weights = [1.37, 0.913, 2.0001, 0.0007]
    items = [item([0.999], [1], [0], [0], weight) for weight in weights]
    assert place(items, [sum(weights)]).risks[0] == pytest.approx(0.004, abs=0.0011)


@pytest.mark.parametrize(
    ("items", "cuts"),
    [([], [1]), ([item([], [], [], [])], [1]), ([item([1], [1], [0], [0])], [1]), ([item([0.5], [1], [0], [0])], [])],
)
def test_nothing_to_settle_is_done(items, cuts):
    placement = place(items, cuts)
    assert placement.done
    assert placement.queue() == []
    assert placement.expected_misplaced == 0


def one_item_for(people, chance, sharing=1):
    """Everyone stands on the cut, so each wrong answer misplaces all who gave it."""
    count = people // sharing
    return [item([1 - chance] * count, [1] * count, np.arange(people), np.arange(people) // sharing)]


@pytest.mark.parametrize(("people", "sharing"), [(40, 1), (150, 1), (700, 1), (700, 10), (5000, 1), (5000, 20)])
def test_where_the_queue_ends_the_promise_holds(people, sharing):
    chances = np.geomspace(0.02, 0.0001, 60)
    chance = next(chance for chance in chances if place(one_item_for(people, chance, sharing), [1]).done)
    assert binom.cdf(people // 100 // sharing, people // sharing, chance) >= 0.93
    assert binom.cdf(people // 100 // sharing, people // sharing, 3 * chance) < 0.9
    assert place(one_item_for(people, chance, sharing), [1]).queue() == []


def test_a_shared_answer_misplaces_people_together():
    alone, together = (place(one_item_for(1000, 0.004, sharing), [1]) for sharing in (1, 20))
    assert alone.expected_misplaced == pytest.approx(together.expected_misplaced)
    assert alone.confidence == pytest.approx(nbinom.cdf(10, 1 / 0.09, 1 / (1 + 4 * 0.09)), abs=1e-3)
    assert together.confidence == pytest.approx(0.996**50, abs=0.005)
