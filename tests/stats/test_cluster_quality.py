import pytest

from rotstift.stats.clustering import b_cubed, chance_of_misgraded, inverse_purity, purity


def partition(text):
    """Letters are grades, and spaces divide clusters."""
    clusters = [number for number, cluster in enumerate(text.split()) for _ in cluster]
    return clusters, list(text.replace(" ", ""))


@pytest.mark.parametrize(
    ("text", "precision", "recall"),
    [("aaaaab abbbbc bbccc", 149 / 255, 59 / 102), ("aaaa abb bbbbcde", 88 / 147, 73 / 105), ("aa b", 1, 1)],
)
def test_b_cubed(text, precision, recall):
    found = b_cubed(*partition(text))
    assert (found.precision, found.recall) == pytest.approx((precision, recall))


def test_purity_and_its_inverse():
    assert purity(*partition("aaaa abb bbbbcde")) == pytest.approx(10 / 14)
    assert inverse_purity(*partition("aaaa abb bbbbcde")) == pytest.approx(11 / 14)


def test_chance_of_misgraded_items():
    # Horbach et al. put this case at below 15%.
    assert chance_of_misgraded([0.1] * 20, 4) == pytest.approx(0.132953, abs=1e-6)
    assert [chance_of_misgraded([0.5, 0.2, 0], k) for k in range(4)] == pytest.approx([1, 0.6, 0.1, 0])
