"""Measures of whether the machine treats groups of learners as raters do. An undefined figure is NaN."""

from dataclasses import dataclass

import numpy as np

from rotstift.stats.agreement import Tally
from rotstift.stats.arrays import Floats, Indices, codes, means, ratio


@dataclass(frozen=True, slots=True)
class Norms:
    """The means and standard deviations of the whole sample."""

    gold_mean: float
    gold_sd: float
    predicted_mean: float
    predicted_sd: float

    @classmethod
    def of(cls, everyone: Tally) -> "Norms":
        correction = everyone.sample_correction()
        return cls(
            float(everyone.mean(everyone.gold)),
            float(everyone.gold_sd * correction),
            float(everyone.mean(everyone.predicted)),
            float(everyone.predicted_sd * correction),
        )

    def dsm(self, group: Tally) -> Floats:
        """Return the difference of standardised means. Above 0, the machine ranks the group higher than raters do."""
        predicted = ratio(group.predicted - self.predicted_mean, self.predicted_sd)
        return group.mean(predicted - ratio(group.gold - self.gold_mean, self.gold_sd))


def explained_by_group(values: Floats, groups: Indices, beyond: Floats | None = None) -> float:
    """Return the adjusted R² that group membership adds to a model with one mean for each value of `beyond`."""
    strata = np.zeros(len(values), dtype=np.intp) if beyond is None else codes(beyond)
    return _adjusted_r2(values, strata, codes(groups)) - _adjusted_r2(values, strata, np.zeros_like(strata))


def _adjusted_r2(values: Floats, strata: Indices, groups: Indices) -> float:
    # Fitting the mean of each combination, weighted by its size, gives the same coefficients as fitting every value.
    group_count = groups.max() + 1
    combinations, cells, sizes = np.unique(strata * group_count + groups, return_inverse=True, return_counts=True)
    stratum, group = np.divmod(combinations, group_count)
    design = np.hstack([np.eye(strata.max() + 1)[stratum], np.eye(group_count)[group]])
    weights = np.sqrt(sizes)
    coefficients, _, rank, _ = np.linalg.lstsq(design * weights[:, None], means(cells, values) * weights, rcond=1e-9)
    residuals = values - (design @ coefficients)[cells]
    unexplained = ratio(residuals @ residuals, len(values) - rank)
    return float(1 - ratio(unexplained, ratio(len(values) * values.var(), len(values) - 1)))
