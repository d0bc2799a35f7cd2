"""The covariance of maximum-likelihood estimates."""

from collections.abc import Callable

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.failures import TooFewClusters
from see_addin.numerics.regression import Errors, newey_west_lags


def covariance(bread: Floats, scores: Callable[[], Floats], weights: Floats, errors: Errors) -> Floats:
    """``bread`` is the inverse information, and ``scores`` gives each case's unweighted gradient.

    Weights are frequencies. Sandwiches are multiplied by n/(n - 1), where n counts cases or clusters, as in Stata.
    """
    if not (errors.robust or errors.clusters is not None) or not len(bread):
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
            lags = newey_west_lags(len(weights))
            for lag in range(1, lags + 1):
                cross = spaced[:, lag:] @ spaced[:, :-lag].T
                meat += (1 - lag / (lags + 1)) * (cross + cross.T)
    if count < 2:
        raise TooFewClusters
    return bread @ meat @ bread * (count / (count - 1))
