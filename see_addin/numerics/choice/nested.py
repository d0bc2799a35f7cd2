"""Nested logit, with utilities divided by their nest's λ. Parameters: the design's, then a λ per nest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Mask, blocks, extended, softmax
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.failures import NotConverged, NotIdentified
from see_addin.numerics.choice.likelihood import Estimate, Fixed, Likelihood
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.newton import Point, Summit
from see_addin.numerics.regression import Errors

#: The alternatives of each nest that has a λ. All others stand alone.
Nests = Sequence[Sequence[int]]


def nested_shares(utilities: Floats, available: Mask, nests: Nests, lambdas: Floats) -> tuple[Floats, Floats, Floats]:
    """Each alternative's probability, its probability within its nest, and the log of the top level's denominator."""
    # A nest's first member stands for it at the top level.
    tops, offered = utilities.copy(), np.broadcast_to(available, utilities.shape).copy()
    within = offered.astype(float)
    for nest, scale in zip(map(list, nests), lambdas):
        within[nest], inclusive = softmax(utilities[nest] / scale, offered[nest])
        tops[nest[0]] = scale * inclusive
        offered[nest[0]] = offered[nest].any(axis=0)
        offered[nest[1:]] = False
    shares, denominator = softmax(tops, None if offered.all() else offered)
    for nest in map(list, nests):
        shares[nest] = shares[nest[0]] * within[nest]
    return shares, within, denominator


@dataclass
class Nested(Likelihood):
    plain: Multinomial
    nests: Nests
    weights: Floats
    transform: Floats
    fixed: Fixed
    signs: Floats  # of the λs: the likelihood breaks at λ = 0, so no search crosses it

    @classmethod
    def of(
        cls, design: Design, chosen: Floats, nests: Nests, weights: Floats | None = None, fixed: Fixed | None = None
    ) -> "Nested":
        plain, ones = Multinomial.of(design, chosen, weights, fixed), np.ones(len(nests))
        return cls(plain, nests, plain.weights, extended(plain.transform, ones), fixed or {}, ones)

    def fit(self, errors: Errors) -> Estimate:
        """Climb from the plain logit. A λ that finds no maximum above zero is tried below it."""
        size = self.plain.design.size
        start = np.concatenate([self.plain.summit().theta, np.ones(len(self.nests))])
        for position, nest in enumerate(self.nests, size):
            if position not in self.fixed and self.plain.design.available[list(nest)].sum(axis=0).max() < 2:
                raise NotIdentified([position])
        summit = self._search(start)
        if not summit.converged:
            astray = self._astray(summit)
            start[astray] = -0.5
            if astray and (below := self._search(start)).converged and below.loglik > summit.loglik:
                summit = below
        return self.estimate(summit, errors)

    def failure(self, summit: Summit) -> NotConverged | NotIdentified:
        astray = self._astray(summit)
        return NotConverged(astray) if astray else NotIdentified(super().failure(summit).parameters)

    def _astray(self, summit: Summit) -> list[int]:
        """The λs that ran off towards zero or infinity."""
        lambdas = range(self.plain.design.size, len(summit.theta))
        return [at for at in lambdas if at not in self.fixed and not 1e-3 < abs(summit.theta[at]) < 100]

    def _search(self, start: Floats) -> Summit:
        self.signs = np.sign([self.fixed.get(at, start[at]) for at in range(self.plain.design.size, len(start))])
        summit = self.climb(start)
        return summit._replace(converged=False) if self._astray(summit) else summit

    def evaluate(self, theta: Floats) -> Point:
        if (theta[self.plain.design.size :] * self.signs <= 0).any():
            return Point.impossible(len(theta))
        loglik, gradient, information = 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for block in blocks(len(self.weights), len(theta) * self.plain.design.alternatives):
            logs, scores, curvature = self._block(theta, block)
            loglik += float(logs @ self.weights[block])
            gradient += scores @ self.weights[block]
            information += curvature
        return Point(loglik, gradient, information)

    def scores(self, theta: Floats) -> Floats:
        parts = blocks(len(self.weights), len(theta) * self.plain.design.alternatives)
        return np.concatenate([self._block(theta, block)[1] for block in parts], axis=1)

    def _block(self, theta: Floats, block: slice) -> tuple[Floats, Floats, Floats]:
        """Each case's log-likelihood and gradient, and the block's information.

        log P = (u - I) + (λI - log Σ exp λI), where u = V/λ and I = log Σ exp u within the nest. The second
        derivative of λI is λ times the covariance within the nest of the gradients of u.
        """
        design, chosen, weights = self.plain.design.on(block), self.plain.chosen[:, block], self.weights[block]
        size = design.size
        utilities = design.utilities(theta)
        shares, within, denominator = nested_shares(utilities, design.available, self.nests, theta[size:])
        slopes = np.zeros((len(theta), *chosen.shape))  # of each alternative's λI, once its nest is done
        slopes[:size] = design.expanded()
        scores, information = np.zeros((len(theta), design.cases)), np.zeros((len(theta), len(theta)))
        for position, nest in enumerate(map(list, self.nests), size):
            scale, inner, picked = theta[position], within[nest], chosen[nest]
            scaled = utilities[nest] / scale
            inclusive = softmax(scaled, design.available[nest])[1]
            gaps = slopes.take(nest, axis=1)
            gaps[position] = -scaled
            mean = np.einsum("pjn,jn->pn", gaps, inner)
            gaps -= mean[:, None]
            gaps /= scale
            own = np.einsum("pjn,jn->pn", gaps, picked)
            scores += own
            cross = own @ weights / scale
            information[position] += cross
            information[:, position] += cross
            observed, expected = picked.sum(axis=0), shares[nest].sum(axis=0)
            information += _gram(gaps, inner * (weights * (observed - scale * (observed - expected))))
            mean[position] += inclusive
            slopes[:, nest] = mean[:, None]
            utilities[nest] = scaled + (scale - 1) * inclusive
        slopes -= np.einsum("pjn,jn->pn", slopes, shares)[:, None]
        scores += np.einsum("pjn,jn->pn", slopes, chosen)
        logs = np.einsum("jn,jn->n", chosen, utilities) - denominator
        return logs, scores, information + _gram(slopes, shares * weights)


def _gram(rows: Floats, weights: Floats) -> Floats:
    flat = rows.reshape(len(rows), -1)
    return (flat * weights.ravel()) @ flat.T
