"""Multinomial and conditional logit, of single choices or of shares."""

from dataclasses import dataclass, replace

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, Mask, blocks, softmax
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.likelihood import ConcaveLikelihood, Fixed, shares_loglik
from see_addin.numerics.choice.newton import Point


@dataclass
class Multinomial(ConcaveLikelihood):
    design: Design
    chosen: Floats
    weights: Floats
    transform: Floats
    fixed: Fixed

    @classmethod
    def of(
        cls,
        design: Design,
        chosen: Floats,
        weights: Floats | None = None,
        fixed: Fixed | None = None,
        centre: bool = True,
    ) -> "Multinomial":
        """``chosen`` is alternatives × cases: it sums to 1 for each case, and is 0 for what is not available.

        Entries of ``fixed`` past the design's parameters are left to the models that extend this one.
        """
        fixed = {position: value for position, value in (fixed or {}).items() if position < design.size}
        scaled, transform = design.standardised(centre and fixed.keys().isdisjoint(design.constants))
        return cls(scaled, chosen, np.ones(design.cases) if weights is None else weights, transform, fixed)

    def on(self, cases: Ints) -> "Multinomial":
        chosen = self.chosen.take(cases, axis=1)
        return replace(self, design=self.design.on(cases), chosen=chosen, weights=self.weights[cases])

    def evaluate(self, theta: Floats) -> Point:
        whole = self.design
        count, others, alternatives = len(whole.attributes), whole.others, whole.alternatives
        specific = whole.positions[count:, others].T
        loglik, gradient, information = 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for block in blocks(whole.cases, count * alternatives + specific.size):
            design, chosen, weights = whole.on(block), self.chosen[:, block], self.weights[block]
            utilities = design.utilities(theta)
            shares, inclusive = softmax(utilities, None if design.available.all() else design.available)
            loglik += float((np.einsum("jn,jn->n", chosen, utilities) - inclusive) @ weights)
            misses, expected = (chosen - shares) * weights, shares * weights
            gradient[:count] += np.einsum("kjn,jn->k", design.attributes, misses)
            deviations = design.attributes - np.einsum("kjn,jn->kn", design.attributes, shares)[:, None]
            if specific.size:
                gradient[specific] += misses[others] @ design.traits.T
                by_trait = expected[others, None] * design.traits  # alternatives × traits × cases
                information[specific[:, :, None], specific[:, None]] += by_trait @ design.traits.T
                information[specific, :count] += by_trait @ deviations.transpose(1, 2, 0)[others]
                rooted = (design.traits[:, None] * (shares[others] * np.sqrt(weights))).reshape(specific.size, -1)
                information[count:, count:] -= rooted @ rooted.T
            deviations *= np.sqrt(expected)
            rooted = deviations.reshape(count, shares.size)
            information[:count, :count] += rooted @ rooted.T
        information[:count, count:] = information[count:, :count].T
        return Point(loglik, gradient, information)

    def scores(self, theta: Floats) -> Floats:
        return self.design.weighted(self.chosen - softmax(self.design.utilities(theta), self.design.available)[0])

    def contrasts(self) -> tuple[Floats, Ints]:
        """The most chosen alternative against each other one, and the reverse where that one has a share too."""
        top = np.arange(self.design.alternatives)[:, None] == self.chosen.argmax(axis=0)
        expanded = self.design.expanded()
        gaps = self.design.weighted(top.astype(float))[:, None] - expanded
        rivals, shared = self.design.available & ~top, (self.chosen > 0) & ~top
        cases = np.concatenate([np.nonzero(rivals)[1], np.nonzero(shared)[1]])
        return np.concatenate([gaps[:, rivals].T, -gaps[:, shared].T]), cases


def constants_loglik(available: Mask, chosen: Floats, weights: Floats) -> float:
    """The highest log-likelihood that a constant per alternative can reach, with these choice sets."""
    totals = chosen @ weights
    available, chosen = available[totals > 0], chosen[totals > 0]
    if available.all():
        return shares_loglik(totals)
    cases = len(weights)
    design = Design(np.empty((0, len(chosen), cases)), np.ones((1, cases)), available, constant=True)
    model = Multinomial.of(design, chosen, weights)
    return model.climb(model.start(), 1e-4).loglik
