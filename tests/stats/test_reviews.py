import numpy as np
import pytest

from rotstift.stats.reviews import learn, reviews_of


def corrected(confidences, right, wanted, scores=None, of_score=2.0):
    scores = np.full(len(right), 2.0) if scores is None else scores
    correction = learn(reviews_of(confidences, scores, np.where(right, scores, -1)))
    return correction.apply(np.array(wanted), np.full(len(wanted), of_score))


def test_doubtful_reviews_that_go_as_foreseen_leave_the_sure_scores_alone():
    assert corrected(np.full(100, 0.5), np.arange(100) % 2, [0.5, 0.97]).tolist() == [0.5, 0.97]


def test_reviews_count_most_for_scores_that_were_as_sure():
    doubtful, sure = corrected(np.full(100, 0.6), np.arange(100) % 4 == 0, [0.6, 0.98])
    assert doubtful == pytest.approx(0.27, abs=0.04)
    assert 0.94 < sure < 0.98


def test_a_scorer_that_is_far_too_sure_is_brought_down():
    assert corrected(np.ones(400), np.arange(400) % 4 > 0, [1.0]) == pytest.approx(0.75, abs=0.04)


def test_a_score_that_raters_reject_loses_more_than_the_others():
    scores = np.repeat([1.0, 3.0], 30)
    rejected, accepted = (corrected(np.full(60, 0.8), scores == 3, [0.8], scores, score) for score in (1, 3))
    assert rejected < 0.4 and accepted > 0.65


def test_agreement_in_sight_of_the_score_raises_confidence_only_part_of_the_way():
    assert 0.7 < corrected(np.full(200, 0.6), np.arange(200) % 10 > 0, [0.6]) < 0.82
