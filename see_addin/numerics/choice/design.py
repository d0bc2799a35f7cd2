"""The terms of a choice among several alternatives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, Mask, rescale, standardise


@dataclass(frozen=True)
class Design:
    """Parameters: one per attribute, then for each trait one per alternative but the base.

    Every value is finite, even where its alternative is not available.
    """

    attributes: Floats  # terms × alternatives × cases
    traits: Floats  # terms × cases; the same for all alternatives
    available: Mask  # alternatives × cases
    base: int = 0
    constant: bool = False  # whether the first trait is all ones

    @property
    def alternatives(self) -> int:
        return len(self.available)

    @property
    def cases(self) -> int:
        return self.available.shape[1]

    @property
    def size(self) -> int:
        return len(self.attributes) + len(self.traits) * (self.alternatives - 1)

    @cached_property
    def others(self) -> Ints:
        """The alternatives but the base."""
        return np.delete(np.arange(self.alternatives), self.base)

    @cached_property
    def positions(self) -> Ints:
        """The parameter of each term (attributes, then traits) in each alternative's utility; -1 for none."""
        count = len(self.attributes)
        positions = np.full((count + len(self.traits), self.alternatives), -1)
        positions[:count] = np.arange(count)[:, None]
        positions[count:, self.others] = np.arange(count, self.size).reshape(len(self.traits), len(self.others))
        return positions

    @property
    def constants(self) -> Ints:
        return self.positions[len(self.attributes), self.others] if self.constant else np.arange(0)

    def values(self, term: int) -> Floats:
        """One term, alternatives × cases."""
        count = len(self.attributes)
        return (
            self.attributes[term] if term < count else np.broadcast_to(self.traits[term - count], self.available.shape)
        )

    def on(self, cases: Ints | slice) -> "Design":
        def cut(values: np.ndarray) -> np.ndarray:
            return values[..., cases] if isinstance(cases, slice) else values.take(cases, axis=-1)

        return Design(cut(self.attributes), cut(self.traits), cut(self.available), self.base, self.constant)

    def without(self, alternative: int) -> "Design":
        return replace(self, available=self.available & (np.arange(self.alternatives) != alternative)[:, None])

    def at_means(self, weights: Floats) -> "Design":
        """One case with every alternative on offer. An attribute's mean is over the cases that offer it."""
        offered = self.available * weights
        totals = offered.sum(axis=1)
        attributes = np.einsum("kjn,jn->kj", self.attributes, offered) / np.where(totals > 0, totals, 1)
        traits = self.traits @ weights / weights.sum()
        return Design(attributes[..., None], traits[:, None], totals[:, None] > 0, self.base, self.constant)

    def utilities(self, coef: Floats) -> Floats:
        """Alternatives × cases."""
        count = len(self.attributes)
        utilities = np.einsum("k,kjn->jn", coef[:count], self.attributes)
        if len(self.traits):
            utilities[self.others] += coef[self.positions[count:, self.others]].T @ self.traits
        return utilities

    def weighted(self, shares: Floats) -> Floats:
        """Each case's sum over alternatives of ``shares`` times the utility's gradient, parameters × cases."""
        by_trait = (self.traits[:, None] * shares[self.others]).reshape(-1, self.cases)
        return np.concatenate([np.einsum("kjn,jn->kn", self.attributes, shares), by_trait])

    def expanded(self) -> Floats:
        """Parameters × alternatives × cases, mostly zeros for traits."""
        count = len(self.attributes)
        expanded = np.zeros((self.size, *self.available.shape))
        expanded[:count] = self.attributes
        expanded[self.positions[count:, self.others], self.others] = self.traits[:, None]
        return expanded

    def standardised(self, centre: bool) -> tuple["Design", Floats]:
        """The same model on terms of spread 1, and the matrix that turns its parameters into this one's.

        Attributes become differences from each case's first available alternative, so their level is harmless.
        """
        count = len(self.attributes)
        first = self.available.argmax(axis=0) * self.cases + np.arange(self.cases)
        attributes, transform = np.empty(self.attributes.shape), np.eye(self.size)
        for term, (values, scaled) in enumerate(zip(self.attributes, attributes)):
            scaled[...] = values
            level = scaled.take(first)
            scaled -= level
            if not self.available.all():
                scaled *= self.available
            transform[term, term] = 1 / rescale(scaled, float(np.abs(level).mean()))
        traits, by_trait = standardise(self.traits[self.constant :], self.constant, centre)
        transform[count:, count:] = np.kron(by_trait, np.eye(self.alternatives - 1))
        return replace(self, attributes=attributes, traits=traits), transform
