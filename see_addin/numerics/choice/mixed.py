"""Mixed logit by simulated likelihood. Parameters: the design's, then the standard deviation of each random one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, blocks, extended, softmax
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.failures import SplitPanel
from see_addin.numerics.choice.halton import normal_draws
from see_addin.numerics.choice.likelihood import Estimate, Fixed, Likelihood
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.newton import Point
from see_addin.numerics.regression import Errors

#: Past this many draws in all (64 MB), further people take the first people's draws again.
MOST_DRAWS = 2**23
PILOT_DRAWS = 50
#: A utility this far above the chosen one's leaves its draw no weight, and must not overflow.
HOPELESS = 300.0


class Panel(NamedTuple):
    """People who made equally many choices. A gap is a rival's terms less the chosen alternative's."""

    people: Ints
    gaps: Floats  # people × choices × rivals × parameters
    offered: Floats | None  # people × choices × rivals × 1; None when all are


@dataclass
class Mixed(Likelihood):
    plain: Multinomial
    random: Ints
    person: Ints
    panels: list[Panel]
    draws: Floats  # random coefficients × people × draws
    weights: Floats
    transform: Floats
    fixed: Fixed

    @classmethod
    def of(
        cls,
        design: Design,
        chosen: Floats,
        random: Sequence[int],
        draws: int,
        person: Ints | None = None,
        weights: Floats | None = None,
        fixed: Fixed | None = None,
    ) -> "Mixed":
        """``chosen`` is 0 or 1. ``person`` numbers from 0 those who keep their coefficients over several cases."""
        positions = np.array(random)
        # Centring a trait would pass a part of its random coefficient to the constant.
        plain = Multinomial.of(design, chosen, weights, fixed, centre=max(random) < len(design.attributes))
        person = np.arange(design.cases) if person is None else person
        pool = min(int(person.max()) + 1, max(1, MOST_DRAWS // (len(random) * draws)))
        return cls(
            plain,
            positions,
            person,
            _panels(plain.design, chosen, person),
            normal_draws(len(random), pool * draws).reshape(len(random), pool, draws),
            _per_person(plain.weights, person),
            extended(plain.transform, np.diag(plain.transform)[positions]),
            fixed or {},
        )

    def fit(self, errors: Errors) -> Estimate:
        """Climb from the plain logit, first on a few draws. A standard deviation is reported without its sign."""
        if errors.clusters is not None:
            errors = replace(errors, clusters=_per_person(errors.clusters, self.person))
        size = self.plain.design.size
        start = np.concatenate([self.plain.summit().theta, np.full(len(self.random), 0.5)])
        if self.draws.shape[2] > 2 * PILOT_DRAWS:
            pilot = replace(self, draws=self.draws[:, :, :PILOT_DRAWS].copy()).climb(start, 1e-2)
            if pilot.converged:
                start = np.concatenate([pilot.theta[:size], np.maximum(np.abs(pilot.theta[size:]), 0.1)])
        summit = self.climb(start, 1e-5)
        is_spread = np.arange(len(start)) >= size
        if (summit.theta[is_spread] < 0).any():  # draws are not symmetric, so each sign has a maximum of its own
            mirrored = self.climb(np.where(is_spread, np.abs(summit.theta), summit.theta), 1e-5)
            summit = mirrored if mirrored.converged else summit
        signs = np.where(is_spread & (summit.theta < 0), -1, 1)
        found = self.estimate(summit, errors)
        return replace(found, coef=found.coef * signs, covariance=found.covariance * np.outer(signs, signs))

    def evaluate(self, theta: Floats) -> Point:
        logs, scores, information = self._simulate(theta)
        return Point(float(logs @ self.weights), scores @ self.weights, information)

    def scores(self, theta: Floats) -> Floats:
        return self._simulate(theta)[1]

    def _simulate(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        logs, scores = np.empty(len(self.weights)), np.empty((len(theta), len(self.weights)))
        information = np.zeros((len(theta), len(theta)))
        for people, gaps, offered in self.panels:
            for block in blocks(len(people), max(gaps.shape[1] * gaps.shape[2], len(theta)) * self.draws.shape[2]):
                some = Panel(people[block], gaps[block], None if offered is None else offered[block])
                logs[some.people], scores[:, some.people], curvature = self._block(theta, some)
                information += curvature
        return logs, scores, information + (scores * self.weights) @ scores.T

    def _block(self, theta: Floats, panel: Panel) -> tuple[Floats, Floats, Floats]:
        """Each person's log-likelihood and gradient, and the information but for the gradients' outer product.

        A parameter enters utility as its term times a *factor*: 1 for a mean, the draw for a standard deviation.
        """
        people, choices, rivals, size = panel.gaps.shape
        count, draws = len(self.random), self.draws.shape[2]
        factors = np.ones((people, 1 + count, draws))
        factors[:, 1:] = self.draws[:, panel.people % self.draws.shape[1]].transpose(1, 0, 2)
        gaps = np.concatenate([panel.gaps, panel.gaps[..., self.random]], axis=3)
        rows = gaps.reshape(people, choices * rivals, -1)
        loadings = np.concatenate([rows[..., :size] @ theta[:size, None], rows[..., size:] * theta[size:]], axis=2)

        shares = (loadings @ factors).reshape(people, choices, rivals, draws)
        np.exp(np.minimum(shares, HOPELESS, out=shares), out=shares)
        if panel.offered is not None:
            shares *= panel.offered
        own = 1 / (1 + shares.sum(axis=2))
        shares *= own[:, :, None]
        posterior, logs = softmax(np.log(own).sum(axis=1).T)
        posterior = posterior.T
        mass = posterior * self.weights[panel.people, None]

        # Minus the gradient of each choice under each draw, times the root of the draw's mass.
        root = np.sqrt(mass)
        shares *= root[:, None, None]
        means = gaps.transpose(0, 1, 3, 2) @ shares
        means[:, :, size:] *= factors[:, None, 1:]
        totals = means.sum(axis=1)
        scores = -(totals @ root[:, :, None])[:, :, 0].T / self.weights[panel.people]
        information = -(means @ means.transpose(0, 1, 3, 2)).sum(axis=(0, 1))
        information -= (totals @ totals.transpose(0, 2, 1)).sum(axis=0)

        first, second = np.triu_indices(1 + count)
        pair = np.empty((1 + count, 1 + count), dtype=np.intp)
        pair[first, second] = pair[second, first] = np.arange(len(first))
        products = (factors * root[:, None])[:, first] * factors[:, second]
        moments = (shares.reshape(people, -1, draws) @ products.transpose(0, 2, 1)).reshape(-1, len(first))
        flat = rows.reshape(len(moments), -1)
        factor = np.concatenate([np.zeros(size, dtype=np.intp), np.arange(1, 1 + count)])
        information[:size] += flat[:, :size].T @ (flat * moments[:, pair[0, factor]])
        information[size:, :size] = information[:size, size:].T
        spread = flat[:, size:]
        information[size:, size:] += np.einsum("na,nb,nab->ab", spread, spread, moments[:, pair[1:, 1:]])
        return logs - np.log(draws), scores, information


def _panels(design: Design, chosen: Floats, person: Ints) -> list[Panel]:
    cases, picked = np.arange(design.cases)[:, None], chosen.argmax(axis=0)[:, None]
    rivals = np.arange(design.alternatives - 1) + (np.arange(design.alternatives - 1) >= picked)
    expanded = design.expanded().T
    gaps, offered = expanded[cases, rivals] - expanded[cases, picked], design.available.T[cases, rivals]
    counts, order = np.bincount(person), np.argsort(person, kind="stable")
    panels = []
    for count in np.unique(counts):
        people = np.flatnonzero(counts == count)
        theirs = order[(np.cumsum(counts) - counts)[people, None] + np.arange(count)]
        panels.append(Panel(people, gaps[theirs], None if offered[theirs].all() else offered[theirs, :, None] * 1.0))
    return panels


def _per_person(values: np.ndarray, person: Ints) -> np.ndarray:
    each = np.empty(person.max() + 1, dtype=values.dtype)
    each[person] = values
    differing = person[each[person] != values]
    if len(differing):
        raise SplitPanel(cases=np.flatnonzero(person == differing[0]))
    return each
