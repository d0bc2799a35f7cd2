"""Probabilities and marginal effects of binary and ordered models, whose terms act through one index x·b."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, blocks
from see_addin.numerics.choice.inference import Effects, delta_errors
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.links import Link


@dataclass(frozen=True)
class IndexModel:
    """P(Y ≤ j) = F(cut j - x·b). ``covariance`` is that of the slopes, then the cuts."""

    link: Link
    slopes: Floats
    cuts: Floats
    covariance: Floats

    @classmethod
    def ordered(cls, link: Link, estimate: Estimate, terms: int) -> "IndexModel":
        return cls(link, estimate.coef[:terms], estimate.coef[terms:], estimate.covariance)

    @classmethod
    def binary(cls, link: Link, estimate: Estimate, constant: bool) -> "IndexModel":
        """Two levels, 0 and 1, cut at minus the constant."""
        size = len(estimate.coef)
        move = np.vstack([np.eye(size)[constant:], -np.eye(size)[0] * constant])
        coef = move @ estimate.coef
        return cls(link, coef[:-1], coef[-1:], move @ estimate.covariance @ move.T)

    def probabilities(self, x: Floats) -> Floats:
        """Levels × cases. Each is taken from the tail in which it keeps its digits."""
        bounds = self.cuts[:, None] - self.slopes @ x
        below, above = self.link.cdf(bounds), self.link.cdf(-bounds)
        between = np.where(bounds[:-1] > 0, above[:-1] - above[1:], below[1:] - below[:-1])
        return np.concatenate([below[:1], between, above[-1:]])

    def derivatives(self, x: Floats, weights: Floats) -> Effects:
        """The mean derivative of each level's probability by each term, terms × levels."""
        density, bend = self.link.density(self.cuts[:, None] - self.slopes @ x)
        weights = weights / weights.sum()
        terms, height = np.arange(len(x)), density @ weights
        jacobian = -self.slopes[:, None, None] * self._by_parameters(bend * weights, x)
        jacobian[terms, :, terms] -= height
        return self._by_level(-np.outer(self.slopes, height), jacobian)

    def changes(self, x: Floats, weights: Floats, dummies: Mapping[int, Sequence[int]]) -> Effects:
        """The mean change as each dummy goes from 0 to 1, dummies × levels.

        ``dummies`` gives for each one the dummies of its category, itself included; all those start from 0.
        """
        weights = weights / weights.sum()
        values = np.zeros((len(dummies), len(self.cuts)))
        jacobian = np.zeros((*values.shape, len(self.covariance)))
        for block in blocks(len(weights), len(self.cuts)):
            some, share = x[:, block], weights[block]
            bounds = self.cuts[:, None] - self.slopes @ some
            for row, (dummy, group) in enumerate(dummies.items()):
                off = bounds + self.slopes[list(group)] @ some[list(group)]
                on = off - self.slopes[dummy]
                values[row] += (self.link.cdf(on) - self.link.cdf(off)) @ share
                density = self.link.density(on)[0]
                part = self._by_parameters((density - self.link.density(off)[0]) * share, some)
                part[:, list(group)] = 0
                part[:, dummy] = -density @ share
                jacobian[row] += part
        return self._by_level(values, jacobian)

    def _by_parameters(self, by_bound: Floats, x: Floats) -> Floats:
        """From derivatives by each case's bounds, those of their sum by the parameters: cuts × parameters."""
        return np.hstack([-by_bound @ x.T, np.diag(by_bound.sum(axis=1))])

    def _by_level(self, cumulative: Floats, jacobian: Floats) -> Effects:
        """From effects on P(Y ≤ j), those on P(Y = j)."""
        errors = delta_errors(np.diff(jacobian, axis=1, prepend=0, append=0), self.covariance)
        return Effects(np.diff(cumulative, axis=1, prepend=0, append=0), errors)
