"""Bootstrap intervals. They resample learners, because one learner's responses are not independent of each other."""

import numpy as np

from rotstift.stats.arrays import Floats, Indices, codes

RESAMPLES = 1000
SEED = 0
CONFIDENCE = 0.95
# With fewer learners, resampling gives intervals that are far too narrow.
MIN_LEARNERS = 10
# A figure gets no interval if it is undefined in more than this share of the resamples.
_MOST_UNDEFINED = 0.1


def resample(learners: Indices, cells: Indices) -> Floats:
    """Draw learners with replacement and count their responses per cell: a row per resample, or none for too few."""
    from scipy.sparse import csr_array

    learners = codes(learners)
    count, width = learners.max(initial=-1) + 1, cells.max(initial=-1) + 1
    if count < MIN_LEARNERS:
        return np.zeros((0, width))
    random = np.random.default_rng(SEED)
    if count == len(learners):
        return random.multinomial(count, np.bincount(cells) / count, RESAMPLES).astype(float)
    per_learner = csr_array((np.ones(len(cells)), (cells, learners)))
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    return np.array([per_learner @ times for times in draws])


def interval(resampled: Floats) -> tuple[float, float] | None:
    """Return the percentile interval of a figure, from its value in each resample."""
    defined = resampled[~np.isnan(resampled)]
    if len(defined) <= (1 - _MOST_UNDEFINED) * len(resampled):
        return None
    low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)
