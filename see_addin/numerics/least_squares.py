"""Least squares to nearly full precision in plain float64."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

#: NIST's Filip has a reciprocal condition number of 2e-10 and must be fitted. Terms that are collinear
#: but for the rounding of a spreadsheet's 15 digits come to about 1e-15.
COLLINEAR_BELOW = 1e-12


class CollinearError(Exception):
    """``columns`` are those that take part in an exact linear relation."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__(columns)
        self.columns = columns


class Solution(NamedTuple):
    coef: Array
    residuals: Array
    root: Array  # root @ root.T is the inverse of X'X


def _scales(x: Array) -> Array:
    """Powers of two, which scale without rounding."""
    return np.ldexp(1.0, np.frexp(np.abs(x).max(axis=0))[1])


def least_squares(x: Array, y: Array) -> Solution:
    """An SVD of scaled columns, then Björck's refinement of residuals and coefficients together."""
    if not x.shape[1]:
        return Solution(np.empty(0), y, np.empty((0, 0)))
    scales = _scales(x)
    x = x / scales
    q, singular, right = np.linalg.svd(x, full_matrices=False)
    if singular[-1] <= COLLINEAR_BELOW * singular[0]:
        weights = np.abs(right[singular <= COLLINEAR_BELOW * singular[0]]).max(axis=0)
        raise CollinearError(np.flatnonzero(weights > 1e-6).tolist())
    inverse = right.T / singular
    coef = inverse @ (q.T @ y)
    residuals = y - x @ coef
    condition = singular[0] / singular[-1]
    for _ in range(3 if condition > 1e6 else 1 if x.size < 100_000 or condition > 1e3 else 0):
        halves = _split(x)
        products, errors = _two_product(x, halves, -coef)
        misfit = _exact_sum(np.concatenate([products, y[:, None], -residuals[:, None]], axis=1), 1) + errors.sum(1)
        products, errors = _two_product(x, halves, residuals[:, None])
        step = q.T @ misfit + inverse.T @ (_exact_sum(products, 0) + errors.sum(0))
        coef = coef + inverse @ step
        residuals = residuals + (misfit - q @ step)
    return Solution(coef / scales, residuals, inverse / scales[:, None])


def project(x: Array, instruments: Array) -> Array:
    """The part of each column of x that the instruments explain. Instruments may repeat each other."""
    basis, singular, _ = np.linalg.svd(instruments / _scales(instruments), full_matrices=False)
    basis = basis[:, singular > COLLINEAR_BELOW * singular[0]]
    return basis @ (basis.T @ x)


def _split(values: Array) -> tuple[Array, Array]:
    """Dekker's split into two halves of 26 bits."""
    spread = values * 134217729.0
    high = spread - (spread - values)
    return high, values - high


def _two_product(x: Array, halves: tuple[Array, Array], factor: Array) -> tuple[Array, Array]:
    """The rounded products, and exactly what rounding took from each."""
    (high, low), (factor_high, factor_low) = halves, _split(factor)
    products = x * factor
    return products, (high * factor_high - products + high * factor_low + low * factor_high) + low * factor_low


def _exact_sum(values: Array, axis: int) -> Array:
    """A sum as if in twice the precision: the leading bits, on a common grid, add without error."""
    largest = np.abs(values).max(axis=axis, keepdims=True)
    grid = np.ldexp(1.0, np.frexp(largest * (values.shape[axis] + 2))[1])
    leading = (values + grid) - grid
    return leading.sum(axis) + (values - leading).sum(axis)
