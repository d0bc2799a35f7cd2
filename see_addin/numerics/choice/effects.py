"""Marginal effects, elasticities and market shares of choices among several alternatives.

Arrays of effects are terms × changed alternative × affected alternative. A trait changes for all alternatives at
once, so its effect stands in the first row of its matrix and the other rows are zero.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from see_addin.numerics.choice.arrays import Floats, subsample
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.inference import Effects, differenced_errors
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.prediction import Response, Structure, responses

#: Under mixed logit, means over cases use this many draws in all, other ones for each case.
DRAWS_FOR_MEANS = 100_000
DRAWS_FOR_ERRORS = 10_000
#: Errors of mean effects come from a subsample once they would take more probabilities than this.
WORK_FOR_ERRORS = 100_000_000
FEWEST_CASES = 2_000

#: For each dummy term, the dummies of its category, itself included.
Dummies = Mapping[int, Sequence[int]]


def marginal_effects(
    design: Design, structure: Structure, estimate: Estimate, weights: Floats, dummies: Dummies
) -> tuple[Effects, Effects]:
    """Means over cases of the derivatives by each term, and of the changes as each dummy goes from 0 to 1."""
    values = _means(design, structure, weights, dummies, _spread(structure, design, DRAWS_FOR_MEANS), estimate.coef)
    work = len(estimate.coef) * design.alternatives * (len(values) + 4 * len(dummies))
    cases = subsample(
        design.cases, DRAWS_FOR_ERRORS if structure.random else max(FEWEST_CASES, WORK_FOR_ERRORS // work)
    )
    some = design.on(cases)
    means = partial(_means, some, structure, weights[cases], dummies, _spread(structure, some, DRAWS_FOR_ERRORS))
    errors, terms = differenced_errors(means, estimate), len(design.positions)
    return Effects(values[:terms], errors[:terms]), Effects(values[terms:], errors[terms:])


def elasticities(
    design: Design, structure: Structure, coef: Floats, weights: Floats, logs: Collection[int] = ()
) -> tuple[Floats, Floats]:
    """The plain mean over the cases that offer both alternatives, and the mean weighted by the affected one's
    probability, which is the elasticity of its market share. NaN where no case offers both.

    For a term in ``logs``, the elasticity is to the quantity of which it is the natural log.
    """
    shape = (len(design.positions), design.alternatives, design.alternatives)
    plain, weighted, totals = np.zeros(shape), np.zeros(shape), np.zeros(design.alternatives)
    for block, response in responses(design, structure, coef, structure.sample()):
        available = response.design.available[:, :, None]
        mass = response.shares * weights[block, None] / response.shares.shape[2]
        overall = response.shares.mean(axis=2, keepdims=True)
        even = available * weights[block, None] / response.shares.shape[2] * np.ones(mass.shape)
        np.divide(mass, overall, out=even, where=overall > 1e-300)
        totals += mass.sum(axis=(1, 2))
        for term in range(len(plain)):
            size = available if term in logs else available * response.design.values(term)[:, :, None]
            changed = size * response.taste(term)
            plain[term] += response.flow(even, changed)
            weighted[term] += response.flow(mass, changed)
    pairs = (design.available * weights) @ design.available.T
    counts = np.array(
        [pairs] * len(design.attributes) + [np.broadcast_to(np.diag(pairs), pairs.shape)] * len(design.traits)
    )
    return (
        _pool_traits(plain, design) / np.where(counts > 0, counts, np.nan),
        _pool_traits(weighted, design) / np.where(counts * totals > 0, totals, np.nan),
    )


def shares_without(design: Design, structure: Structure, coef: Floats, weights: Floats) -> Floats:
    """Market shares with each alternative removed in turn, removed × remaining, among cases that have a choice left."""
    totals = np.zeros((design.alternatives, design.alternatives))
    draws = structure.sample()
    for removed, row in enumerate(totals):
        for block, response in responses(design.without(removed), structure, coef, draws):
            row += response.shares.mean(axis=2) @ weights[block]
    return totals / totals.sum(axis=1, keepdims=True)


def _spread(structure: Structure, design: Design, total: int) -> Floats:
    return structure.sample(design.cases, -(-total // design.cases))


def _means(
    design: Design, structure: Structure, weights: Floats, dummies: Dummies, draws: Floats, coef: Floats
) -> Floats:
    """The derivatives by every term, followed by the dummies' changes."""
    count = design.alternatives
    derivatives, changes = np.zeros((len(design.positions), count, count)), np.zeros((len(dummies), count, count))
    weights = weights / (weights.sum() * draws.shape[2])
    for block, response in responses(design, structure, coef, draws):
        mass = response.shares * weights[block, None]
        by_utility = response.flow(mass, np.ones((count, 1, 1)))
        for term in range(len(derivatives)):
            taste = response.taste(term)
            derivatives[term] += taste[:, 0] * by_utility if taste.size == count else response.flow(mass, taste)
        for row, (dummy, group) in zip(changes, dummies.items()):
            row += _changes(response, weights[block], dummy, group)
    return np.concatenate([_pool_traits(derivatives, design), changes])


def _changes(response: Response, weights: Floats, dummy: int, group: Sequence[int]) -> Floats:
    design = response.design
    present = sum(design.values(term)[:, :, None] * response.taste(term) for term in group)
    each = np.eye(design.alternatives)[:, :, None, None]
    changes = np.zeros((design.alternatives, design.alternatives))
    for row, changed in zip(changes, each if dummy < len(design.attributes) else [1.0]):
        off = response.utilities - changed * present
        on = off + changed * response.taste(dummy)
        row += (response.split(on)[0] - response.split(off)[0]).sum(axis=2) @ weights
    return changes


def _pool_traits(effects: Floats, design: Design) -> Floats:
    traits = effects[len(design.attributes) :]
    traits[:, 0] = traits.sum(axis=1)
    traits[:, 1:] = 0
    return effects
