"""Cutting a sample into folds."""

from typing import NamedTuple

import numpy as np

from see_addin.numerics.choice.arrays import Ints, Mask


class Fold(NamedTuple):
    train: Mask
    test: Mask


def in_order_of_appearance(codes: Ints) -> Ints:
    """The same grouping, numbered from 0, so that it does not matter how groups were spelled or coded."""
    _, first, numbers = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[numbers]


def deal(strata: Ints, folds: int, seed: int) -> Ints:
    """A fold for each case, at random, with every stratum spread evenly over the folds."""
    order = np.random.default_rng(seed).permutation(len(strata))
    order = order[np.argsort(in_order_of_appearance(strata)[order], kind="stable")]
    return np.argsort(order) % folds


def deal_groups(groups: Ints, folds: int, seed: int) -> Ints:
    """A fold for each case, the same for a whole group. Groups of like size are spread evenly."""
    groups = in_order_of_appearance(groups)
    order = np.random.default_rng(seed).permutation(groups.max() + 1)
    order = order[np.argsort(np.bincount(groups)[order], kind="stable")]
    return (np.argsort(order) % folds)[groups]


def each_held_out(numbers: Ints) -> list[Fold]:
    return [Fold(numbers != number, numbers == number) for number in np.unique(numbers)]


def later_half(periods: int, folds: int) -> Ints:
    """Block 0 is the earlier half. The later half, or the last ``folds`` periods if more, is cut into the rest."""
    tested = max(periods // 2, folds)
    return np.concatenate([np.zeros(periods - tested, np.intp), 1 + np.arange(tested) * folds // tested])


def each_from_earlier(blocks: Ints) -> list[Fold]:
    return [Fold(blocks < block, blocks == block) for block in np.unique(blocks)[1:]]
