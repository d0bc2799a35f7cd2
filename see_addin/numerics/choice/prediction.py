"""Probabilities of multinomial, nested and mixed logit, and how they respond to utility."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Mask, blocks
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.halton import normal_draws
from see_addin.numerics.choice.nested import Nests, nested_shares


@dataclass(frozen=True)
class Structure:
    """What a model adds to plain logit. Its parameters follow the design's: λs, or standard deviations."""

    nests: Nests = ()
    random: Sequence[int] = ()
    draws: int = 1

    def sample(self, cases: int = 1, draws: int | None = None) -> Floats:
        """Standard normal draws, random coefficients × cases × draws. One case's serve for all cases alike."""
        if not self.random:
            return np.empty((0, 1, 1))
        draws = draws or self.draws
        return normal_draws(len(self.random), cases * draws).reshape(-1, cases, draws)


class Response:
    """The choices of some cases under each draw of the coefficients. Arrays are alternatives × cases × draws."""

    def __init__(self, design: Design, structure: Structure, coef: Floats, draws: Floats) -> None:
        self.design, self.nests, self.coef = design, structure.nests, coef
        self.lambdas = coef[design.size :][: len(self.nests)]
        self.spreads = {at: sd * row for at, sd, row in zip(structure.random, coef[design.size :], draws)}
        self.utilities = np.repeat(design.utilities(coef)[:, :, None], draws.shape[2], axis=2)
        for position, spread in self.spreads.items():
            terms, alternatives = np.nonzero(design.positions == position)
            self.utilities[alternatives] += design.values(terms[0])[alternatives, :, None] * spread
        self.shares, self.within = self.split(self.utilities)

    def split(self, utilities: Floats) -> tuple[Floats, Floats]:
        """Probabilities, overall and within the nest, at other utilities."""
        available: Mask = self.design.available[:, :, None]
        return nested_shares(utilities, available, self.nests, self.lambdas)[:2]

    def taste(self, term: int) -> Floats:
        """A term's coefficient in each alternative's utility; it broadcasts against ``shares``."""
        positions = self.design.positions[term]
        each = [self.coef[at] + self.spreads.get(at, np.zeros((1, 1))) if at >= 0 else 0.0 for at in positions]
        if term < len(self.design.attributes):
            return np.broadcast_to(each[0], (len(each), *np.shape(each[0])))
        return np.array(np.broadcast_arrays(*each))

    def flow(self, affected: Floats, changed: Floats) -> Floats:
        """Σ over cases and draws of changed[k] · affected[j] · ∂ log P[j] / ∂ V[k], as a matrix k × j."""
        count = len(self.shares)
        left = np.broadcast_to(affected, self.shares.shape).reshape(count, -1)
        flow = -(changed * self.shares).reshape(count, -1) @ left.T
        own = np.einsum("jnr,jnr->j", left.reshape(self.shares.shape), np.broadcast_to(changed, self.shares.shape))
        for nest, scale in zip(map(list, self.nests), self.lambdas):
            inner = (changed[nest] * self.within[nest]).reshape(len(nest), -1)
            flow[np.ix_(nest, nest)] += (1 - 1 / scale) * inner @ left[nest].T
            own[nest] /= scale
        return flow + np.diag(own)


def responses(design: Design, structure: Structure, coef: Floats, draws: Floats) -> Iterator[tuple[slice, Response]]:
    """The cases block by block."""
    for block in blocks(design.cases, design.alternatives * draws.shape[2]):
        yield block, Response(design.on(block), structure, coef, draws if draws.shape[1] == 1 else draws[:, block])


def probabilities(design: Design, structure: Structure, coef: Floats, draws: Floats | None = None) -> Floats:
    """Alternatives × cases. By default every case gets the same draws, so like cases get like probabilities."""
    shares = np.empty(design.available.shape)
    for block, response in responses(design, structure, coef, structure.sample() if draws is None else draws):
        shares[:, block] = response.shares.mean(axis=2)
    return shares
