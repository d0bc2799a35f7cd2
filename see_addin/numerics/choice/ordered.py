"""Ordered logit and probit: P(Y ≤ j) = F(cut j - x·b). Parameters: one per term, then the cuts."""

from dataclasses import dataclass, replace

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, blocks, extended, standardise
from see_addin.numerics.choice.likelihood import ConcaveLikelihood, Fixed
from see_addin.numerics.choice.links import LOGIT, Link
from see_addin.numerics.choice.newton import Point

#: Stands for the infinite cuts below the first level and above the last.
FAR = 1e6


@dataclass
class Ordered(ConcaveLikelihood):
    x: Floats
    y: Ints
    link: Link
    weights: Floats
    transform: Floats
    fixed: Fixed

    @classmethod
    def of(
        cls, x: Floats, y: Ints, link: Link = LOGIT, weights: Floats | None = None, fixed: Fixed | None = None
    ) -> "Ordered":
        """``x`` is terms × cases. ``y`` numbers the levels from 0, and each occurs. Cuts cannot be fixed."""
        scaled, with_constant = standardise(x, constant=True, centre=True)
        transform = extended(with_constant[1:, 1:], np.ones(y.max()))
        transform[len(x) :, : len(x)] = -with_constant[0, 1:]
        return cls(scaled[1:], y, link, np.ones(len(y)) if weights is None else weights, transform, fixed or {})

    def on(self, cases: Ints) -> "Ordered":
        return replace(self, x=self.x.take(cases, axis=1), y=self.y[cases], weights=self.weights[cases])

    def start(self) -> Floats:
        below = np.cumsum(np.bincount(self.y, self.weights))[:-1] / self.weights.sum()
        return np.concatenate([np.zeros(len(self.x)), self.link.quantile(below)])

    def evaluate(self, theta: Floats) -> Point:
        if (np.diff(theta[len(self.x) :]) <= 0).any():
            return Point.impossible(len(theta))
        loglik, gradient, information = 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for block in blocks(len(self.y), 2 * len(theta)):
            weights = self.weights[block]
            rows = self._bounds(block)
            log, slopes, bends = self._per_case(theta @ rows, self.y[block])
            scores = (rows * slopes[:, None]).sum(axis=0)
            loglik += float(log @ weights)
            gradient += scores @ weights
            information += (scores * weights) @ scores.T
            information -= ((rows * (bends * weights)[:, None]) @ rows.transpose(0, 2, 1)).sum(axis=0)
        return Point(loglik, gradient, information)

    def scores(self, theta: Floats) -> Floats:
        rows = self._bounds(slice(None))
        return (rows * self._per_case(theta @ rows, self.y)[1][:, None]).sum(axis=0)

    def contrasts(self) -> tuple[Floats, Ints]:
        upper, lower = self._bounds(slice(None))
        capped, floored = np.flatnonzero(self.y < self._cuts), np.flatnonzero(self.y > 0)
        return np.concatenate([upper.T[capped], -lower.T[floored]]), np.concatenate([capped, floored])

    @property
    def _cuts(self) -> int:
        return len(self.transform) - len(self.x)

    def _bounds(self, block: slice) -> Floats:
        """What multiplies the parameters in the upper and in the lower bound of each case's error."""
        x, y, cuts = self.x[:, block], self.y[block], np.arange(self._cuts)[:, None]
        return np.array([np.concatenate([-x, cuts == y]), np.concatenate([-x, cuts == y - 1])])

    def _per_case(self, bounds: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
        """log P, and the first and second derivatives of P by each bound, divided by P."""
        bounds = np.where([y == self._cuts, y == 0], [[FAR], [-FAR]], bounds)
        mirrored = bounds.sum(axis=0) > 0  # differences are accurate in the lower tail alone
        logs, mills, curvature = self.link.log_cdf(np.where(mirrored, -bounds[::-1], bounds))
        log = logs[0] + np.log(-np.expm1(logs[1] - logs[0]))
        ratio = np.exp(logs - log) * [[1], [-1]]
        slopes, bends = ratio * mills, ratio * (mills * mills - curvature)
        return log, np.where(mirrored, -slopes[::-1], slopes), np.where(mirrored, bends[::-1], bends)
