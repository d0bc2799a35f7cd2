"""The covariance of maximum-likelihood estimates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints
from see_addin.numerics.choice.failures import TooFewClusters


@dataclass(frozen=True)
class Errors:
    """Which errors are wanted; by default, those of the Hessian."""

    robust: bool = False
    clusters: Ints | None = None  # a number from 0 per case
    periods: Ints | None = None  # each case's place on the time axis, for Newey-West errors
    lags: int = 0

    @property
    def sandwich(self) -> bool:
        return self.robust or self.clusters is not None


HESSIAN = Errors()


def covariance(bread: Floats, scores: Callable[[], Floats], weights: Floats, errors: Errors) -> Floats:
    """``bread`` is the inverse information, and ``scores`` gives each case's unweighted gradient.

    Weights are frequencies. Sandwiches are multiplied by n/(n - 1), where n counts cases or clusters, as in Stata.
    """
    if not errors.sandwich or not len(bread):
        return bread
    each = scores()
    weighted = each * weights
    if errors.clusters is not None:
        sums = np.array([np.bincount(errors.clusters, row) for row in weighted])
        meat, count = sums @ sums.T, float(np.count_nonzero(np.bincount(errors.clusters)))
    else:
        meat, count = weighted @ each.T, float(weights.sum())
        if errors.periods is not None:
            spaced = np.array([np.bincount(errors.periods, row) for row in weighted])
            for lag in range(1, errors.lags + 1):
                cross = spaced[:, lag:] @ spaced[:, :-lag].T
                meat += (1 - lag / (errors.lags + 1)) * (cross + cross.T)
    if count < 2:
        raise TooFewClusters
    return bread @ meat @ bread * (count / (count - 1))
