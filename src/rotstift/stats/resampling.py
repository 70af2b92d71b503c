"""Intervals from resampling people, because one person's responses are not independent of each other."""

import numpy as np

from rotstift.stats.arrays import Floats, Indices, codes

RESAMPLES = 1000
SEED = 0
CONFIDENCE = 0.95
# With fewer people, resampling gives intervals that are far too narrow.
MIN_PEOPLE = 10
# A figure gets no interval if it is undefined in more than this share of the resamples.
_MOST_UNDEFINED = 0.1


def resample(people: Indices, cells: Indices) -> Floats:
    """Draw people with replacement and count their responses per cell: a row per resample, none for too few people."""
    from scipy.sparse import csr_array

    people = codes(people)
    count, width = people.max(initial=-1) + 1, cells.max(initial=-1) + 1
    if count < MIN_PEOPLE:
        return np.zeros((0, width))
    random = np.random.default_rng(SEED)
    if count == len(people):
        return random.multinomial(count, np.bincount(cells) / count, RESAMPLES).astype(float)
    per_person = csr_array((np.ones(len(cells)), (cells, people)))
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    return np.array([per_person @ times for times in draws])


def interval(resampled: Floats) -> tuple[float, float] | None:
    """The percentile interval of a figure, from its value in each resample."""
    defined = resampled[~np.isnan(resampled)]
    if len(defined) <= (1 - _MOST_UNDEFINED) * len(resampled):
        return None
    low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)
