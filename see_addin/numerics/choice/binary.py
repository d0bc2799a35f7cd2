"""Logit and probit of a Y that is 0, 1 or a share. Parameters: the constant, if any, then one per term."""

from dataclasses import dataclass, replace

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, blocks, standardise
from see_addin.numerics.choice.likelihood import ConcaveLikelihood, Fixed
from see_addin.numerics.choice.links import LOGIT, Link
from see_addin.numerics.choice.newton import Point


@dataclass
class Binary(ConcaveLikelihood):
    x: Floats
    y: Floats
    link: Link
    weights: Floats
    transform: Floats
    fixed: Fixed

    @classmethod
    def of(
        cls,
        x: Floats,
        y: Floats,
        link: Link = LOGIT,
        constant: bool = True,
        weights: Floats | None = None,
        fixed: Fixed | None = None,
    ) -> "Binary":
        """``x`` is terms × cases, without the constant."""
        fixed = fixed or {}
        scaled, transform = standardise(x, constant, centre=0 not in fixed)
        return cls(scaled, y, link, np.ones(len(y)) if weights is None else weights, transform, fixed)

    def on(self, cases: Ints) -> "Binary":
        return replace(self, x=self.x.take(cases, axis=1), y=self.y[cases], weights=self.weights[cases])

    def evaluate(self, theta: Floats) -> Point:
        loglik, gradient, information = 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for block in blocks(len(self.y), len(theta)):
            x, weights = self.x[:, block], self.weights[block]
            log, slope, curvature = self._per_case(theta @ x, self.y[block])
            loglik += float(log @ weights)
            gradient += x @ (slope * weights)
            rooted = x * np.sqrt(curvature * weights)
            information += rooted @ rooted.T
        return Point(loglik, gradient, information)

    def scores(self, theta: Floats) -> Floats:
        return self.x * self._per_case(theta @ self.x, self.y)[1]

    def contrasts(self) -> tuple[Floats, Ints]:
        ones, zeros = np.flatnonzero(self.y > 0), np.flatnonzero(self.y < 1)
        return np.concatenate([self.x.T[ones], -self.x.T[zeros]]), np.concatenate([ones, zeros])

    def _per_case(self, index: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, its derivative by the index, and minus its second derivative."""
        sign = 2 * y - 1
        if (np.abs(sign) == 1).all():
            log, slope, curvature = self.link.log_cdf(sign * index)
            return log, sign * slope, curvature
        yes, no = y * np.array(self.link.log_cdf(index)), (1 - y) * np.array(self.link.log_cdf(-index))
        return yes[0] + no[0], yes[1] - no[1], yes[2] + no[2]
