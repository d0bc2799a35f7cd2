"""Blocks that fit the processor's cache, subsamples, and the scaling of terms."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

BLOCK_VALUES = 80_000
#: A term whose spread is below this part of its size varies by rounding alone.
ROUNDING = 1e-13


def blocks(cases: int, values_per_case: int) -> Iterator[slice]:
    size = max(1, BLOCK_VALUES // max(values_per_case, 16))
    return (slice(start, start + size) for start in range(0, cases, size))


def subsample(cases: int, size: int) -> Ints:
    """At most ``size`` cases, the same on every call. Every n-th case would follow a survey's own pattern."""
    if cases <= size:
        return np.arange(cases)
    return np.sort(np.random.default_rng(0).choice(cases, size, replace=False))


def rescale(values: Floats, size: float) -> float:
    """Divide in place by the root mean square, and return it. What is mere rounding beside ``size`` becomes 0."""
    spread = float(np.sqrt(np.einsum("i,i", values.ravel(), values.ravel()) / values.size))
    if spread <= ROUNDING * size:
        values[...] = 0
        return 1.0
    values *= 1 / spread
    return spread


def standardise(x: Floats, constant: bool, centre: bool) -> tuple[Floats, Floats]:
    """Terms (terms × cases) of spread 1, below a row of ones if ``constant``.

    Also returns the matrix that turns coefficients on these rows into coefficients on the constant and ``x``.
    """
    scaled = np.empty((constant + len(x), x.shape[1]))
    scaled[:constant] = 1
    transform = np.eye(len(scaled))
    for row, term in enumerate(x, constant):
        mean = float(term.mean()) if constant and centre else 0.0
        np.subtract(term, mean, out=scaled[row])
        spread = rescale(scaled[row], abs(mean))
        transform[0, row] = -mean / spread
        transform[row, row] = 1 / spread
    return scaled, transform


def extended(transform: Floats, scales: Floats) -> Floats:
    """``transform`` with further parameters, each of which is only multiplied by its scale."""
    whole = np.diag(np.concatenate([np.zeros(len(transform)), scales]))
    whole[: len(transform), : len(transform)] = transform
    return whole


def softmax(utilities: Floats, available: Mask | None = None) -> tuple[Floats, Floats]:
    """Logit probabilities along the first axis, and the log of their denominator (0 where nothing is available)."""
    if available is not None:
        utilities = np.where(available, utilities, -np.inf)
    top = utilities.max(axis=0)
    empty = top == -np.inf
    top[empty] = 0
    shares = utilities - top
    np.exp(shares, out=shares)
    total = shares.sum(axis=0)
    total[empty] = 1
    shares /= total
    return shares, top + np.log(total)
