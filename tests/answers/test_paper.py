"""The method of Horbach et al."""

import numpy as np
import pytest

from rotstift import Grader
from rotstift.answers.paper import Clusterer, clustering, features, reference_keywords

WORDS = ["er", "sie", "ist", "arbeitet", "als", "mechaniker", "koch", "bäcker", "lehrer", "gern", "dort", "jetzt"]


def random_answers(count):
    random = np.random.default_rng(0)
    return list(dict.fromkeys(" ".join(random.choice(WORDS, random.integers(2, 7))) for _ in range(2 * count)))[:count]


def cosine(first, second, *arguments, **options):
    vectors = features([first, second], *arguments, **options)
    return (vectors @ vectors.T).toarray()[0, 1]


def plain_single_pass(vectors, threshold, seed):
    clusters = []
    for index in np.random.default_rng(seed).permutation(len(vectors)):
        centroids = [vectors[members].mean(axis=0) for members in clusters]
        cosines = [vectors[index] @ centroid / np.linalg.norm(centroid) for centroid in centroids]
        if cosines and max(cosines) >= threshold:
            clusters[np.argmax(cosines)].append(index)
        else:
            clusters.append([index])
    return clusters


@pytest.mark.parametrize(("block", "square"), [(1024, 4096), (16, 4096), (16, 0)])
@pytest.mark.parametrize("threshold", [0.23, 0.41, 0.57])
def test_clustering_equals_the_plain_algorithm(monkeypatch, block, square, threshold):
    monkeypatch.setattr(clustering, "_BLOCK", block)
    monkeypatch.setattr(clustering, "_SQUARE_UP_TO", square)
    vectors = features(random_answers(70))
    found, dense = Clusterer(vectors).cluster(threshold, seed=3), vectors.toarray().astype(float)
    expected = plain_single_pass(dense, threshold, seed=3)
    assert found.size == len(expected)
    for label, members in enumerate(expected):
        assert np.flatnonzero(found.labels == label).tolist() == sorted(members)
        centroid = dense[members].mean(axis=0)
        cosines = dense @ centroid / np.linalg.norm(centroid)
        assert found.centrality[members] == pytest.approx(cosines[members], abs=1e-4)
        assert cosines[found.central_members()[label]] == pytest.approx(cosines[members].max(), abs=1e-4)


def test_the_extreme_thresholds():
    clusterer = Clusterer(features(["Köln", "sie wohnt Köln", "7", "Bonn"], "Wo wohnt sie?"))
    assert (clusterer.cluster(0).size, clusterer.cluster(1).size) == (1, 4)


@pytest.mark.parametrize(("budget", "most"), [(None, 40), (0.2, 20), (1, 100)])
def test_the_budget_is_nearly_used_and_never_exceeded(budget, most):
    grader, decisions = Grader(random_answers(100), [0, 1], method="paper", budget=budget), 0
    while None in grader.grades():
        grader.record(grader.next(), 1)
        decisions += 1
    assert 0.8 * most <= decisions <= most


def test_question_material_is_left_out_unless_nothing_else_is_there():
    assert cosine("Sie wohnt in Berlin", "in Berlin", "Wo wohnt sie?") == pytest.approx(1)
    assert cosine("Sie wohnt in Berlin", "in Berlin", "Wo wohnt sie?", question_material=True) < 0.8
    assert cosine("Bonn", "Köln", "Bonn oder Köln?") < 0.3


def test_a_keyword_draws_answers_together_despite_misspelling():
    pair = ("er ist wohl Mechanicker", "als Mechaniker bei Opel", "", ["Er arbeitet als Mechaniker."])
    assert cosine(*pair) > 0.5 > cosine(*pair, key=False)
    assert cosine("um 1700", "um 1701", keywords=["1700"]) < cosine("um 1700", "um 1701")


def test_keywords_are_new_content_words():
    assert reference_keywords(["Ihr Deutschkurs beginnt um 9 Uhr."], "Um wie viel Uhr?") == ["deutschkurs", "9"]
    assert reference_keywords(["the boiling of a kettle"], "What is boiling?", "en") == ["kettle"]


def test_features_grow_in_step_with_the_length():
    short, long = (features([" ".join(f"w{number}" for number in range(length))]).nnz for length in (100, 200))
    assert long < 2.2 * short


def test_spot_checks_decide_whether_the_clusters_are_trusted():
    answers = random_answers(150)

    def decisions_until_done(grades):
        grader, count = Grader(answers, [0, 1], method="paper"), 0
        while not grader.done(0.9):
            index = grader.next()
            grader.record(index, grades[index])
            count += 1
        return count

    assert 60 < decisions_until_done([1] * 150) < 85
    assert decisions_until_done(np.random.default_rng(1).integers(2, size=150)) > 110


def test_followers_and_basis_are_the_cluster():
    grader = Grader(["der Mechaniker", "Mechaniker", "ein Mechaniker", "7"], [0, 1], method="paper", threshold=0.3)
    assert grader.next() == 1
    assert sorted(grader.followers(1)) == [0, 2]
    grader.record(1, 1)
    assert (grader.grades(), grader.basis(0), grader.basis(3)) == ([1, 1, 1, None], [1], [])
