"""Errors of functions of the estimates, and tests."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.newton import inverse


class Effects(NamedTuple):
    values: Floats
    errors: Floats


class ChiSquare(NamedTuple):
    statistic: float
    df: int

    @property
    def p(self) -> float:
        """The upper tail, a finite sum for whole degrees of freedom."""
        if self.statistic <= 0:
            return 1.0
        half, odd = self.statistic / 2, self.df % 2
        powers = (step + odd / 2 for step in range(self.df // 2))
        tail = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
        return min(1.0, tail + odd * math.erfc(math.sqrt(half)))


def normal_p(z: float) -> float:
    """Two-sided."""
    return math.erfc(abs(z) / math.sqrt(2))


def delta_errors(jacobian: Floats, covariance: Floats) -> Floats:
    """The parameters are the last axis of ``jacobian``."""
    return np.sqrt(np.maximum((jacobian @ covariance * jacobian).sum(axis=-1), 0))


def covariance_root(estimate: Estimate) -> Floats:
    """A matrix whose product with its transpose is the covariance, accurate whatever the parameters' units."""
    scale = np.nan_to_num(estimate.se)
    unit = np.where(scale > 0, scale, 1)
    values, vectors = np.linalg.eigh(estimate.covariance / np.outer(unit, unit))
    return scale[:, None] * vectors[:, values > 0] * np.sqrt(values[values > 0])


def differenced_errors(function: Callable[[Floats], Floats], estimate: Estimate) -> Floats:
    """Delta-method errors by a small step along each principal axis of the covariance."""
    step, centre = 1e-6, function(estimate.coef)
    variance = np.zeros(centre.shape)
    for axis in covariance_root(estimate).T:
        variance += (function(estimate.coef + step * axis) - centre) ** 2
    return np.sqrt(variance) / step


def wald(estimate: Estimate, tested: Sequence[int]) -> ChiSquare | None:
    """That all the tested parameters are zero; None if there are too few clusters to tell."""
    inverted = inverse(estimate.covariance[np.ix_(tested, tested)])
    if inverted is None or not len(tested):
        return None
    coef = estimate.coef[list(tested)]
    return ChiSquare(float(coef @ inverted @ coef), len(tested))


def willingness_to_pay(estimate: Estimate, terms: Sequence[int], cost: int) -> Effects:
    """The rise in cost that just offsets one more unit of each term: minus the ratio of the coefficients."""
    values = -estimate.coef[list(terms)] / estimate.coef[cost]
    jacobian = -np.eye(len(estimate.coef))[list(terms)]
    jacobian[:, cost] -= values
    return Effects(values, delta_errors(jacobian / estimate.coef[cost], estimate.covariance))


def hits(observed: Floats, probabilities: Floats, weights: Floats) -> Floats:
    """Weighted counts, observed outcome × likeliest outcome, from two arrays of outcomes × cases."""
    likeliest = probabilities.argmax(axis=0)
    return np.array([np.bincount(likeliest, row * weights, len(observed)) for row in observed])
