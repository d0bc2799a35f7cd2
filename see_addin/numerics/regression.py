"""Linear regression: estimates, their covariance and the statistics of the fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from see_addin.numerics.least_squares import Array, least_squares, project

RHO_LIMIT = 0.999
_BLOCK = 4096


@dataclass(frozen=True)
class Errors:
    """How to work out standard errors. With ``periods``, robust ones are Newey and West's."""

    robust: bool = False
    periods: NDArray[np.intp] | None = None
    clusters: NDArray[np.intp] | None = None  # numbered from 0


@dataclass(frozen=True)
class Regression:
    coef: Array
    root: Array  # root @ root.T is the covariance of coef
    residuals: Array
    n: float
    rss: float
    test_df: float  # degrees of freedom of the t-values

    @property
    def se(self) -> Array:
        return np.sqrt((self.root**2).sum(axis=1))

    @property
    def df(self) -> float:
        return self.n - len(self.coef)

    def wald_f(self, tested: slice) -> float | None:
        """The F statistic for these coefficients all being zero, unless their covariance is singular."""
        coef, root, se = self.coef[tested], self.root[tested], self.se[tested]
        if not len(coef) or not se.all():
            return None
        scores, _, rank, _ = np.linalg.lstsq(root / se[:, None], coef / se, rcond=1e-12)
        return float(scores @ scores) / len(coef) if rank == len(coef) else None


def regress(
    x: Array, y: Array, errors: Errors, weights: Array | None = None, instruments: Array | None = None
) -> Regression:
    """Least squares, or two-stage least squares. A weight is the number of times that a case counts."""
    roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
    n = float(len(y) if weights is None else weights.sum())
    x, y = x * roots[:, None], y * roots
    explained = x if instruments is None else project(x, instruments * roots[:, None])
    coef, residuals, root = least_squares(explained, y)
    if instruments is not None:
        residuals = y - x @ coef
    rss, df = float(residuals @ residuals), n - len(coef)
    test_df = df
    if errors.clusters is None and not errors.robust:
        return Regression(coef, root * np.sqrt(rss / df), residuals / roots, n, rss, test_df)
    scores = explained @ root * residuals[:, None]
    if errors.clusters is not None:
        scores = _sums(scores, errors.clusters)
        groups = len(scores)
        scores *= np.sqrt(groups / (groups - 1) * (n - 1) / df)
        test_df = groups - 1.0
    else:
        scores *= np.sqrt(n / df) / roots[:, None]
        if errors.periods is not None:
            scores = _bartlett(scores, errors.periods)
    return Regression(coef, root @ _triangle(scores).T, residuals / roots, n, rss, test_df)


def _triangle(rows: Array) -> Array:
    """A few rows with the same cross-products as these."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _sums(rows: Array, groups: NDArray[np.intp]) -> Array:
    sums = np.zeros((groups.max() + 1, rows.shape[1]))
    np.add.at(sums, groups, rows)
    return sums


def newey_west_lags(n: int) -> int:
    return int(4 * (n / 100) ** (2 / 9))


def _bartlett(scores: Array, periods: NDArray[np.intp]) -> Array:
    """Sums over moving windows, whose cross-products carry Bartlett's weights, by period and not by row."""
    window = newey_west_lags(len(scores)) + 1
    places = (periods - periods[0] + np.arange(window)[:, None]).ravel()
    return _sums(np.tile(scores, (window, 1)), places) / np.sqrt(window)


def best_rho(x: Array, y: Array, x_before: Array, y_before: Array) -> float:
    """The rho that minimises the RSS of y - rho*y_before on x - rho*x_before, over the whole range."""
    k = x.shape[1] + 1
    both = np.column_stack([x, y, x_before, y_before])
    scales = np.tile(np.maximum(np.abs(both[:, :k]).max(axis=0), 1e-300), 2)
    reduced = _triangle(both / scales)
    now, before = reduced[:, :k], reduced[:, k:]

    def fits(rhos: Array) -> tuple[Array, Array]:
        """The RSS at each rho, and a number with the sign of its slope."""
        data = now - rhos[:, None, None] * before
        coef = np.linalg.pinv(data[:, :, :-1]) @ data[:, :, -1:]
        residuals = data[:, :, -1:] - data[:, :, :-1] @ coef
        return (residuals**2).sum((1, 2)), -(residuals * (before[:, -1:] - before[:, :-1] @ coef)).sum((1, 2))

    grid = np.linspace(-RHO_LIMIT, RHO_LIMIT, 201)
    best = int(fits(grid)[0].argmin())
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, 200)]
    for _ in range(10):
        grid = np.linspace(low, high, 17)
        falling = int(np.cumprod(fits(grid)[1] < 0).sum())
        low, high = grid[max(falling - 1, 0)], grid[min(falling, 16)]
    return float((low + high) / 2)


def serial_correlation(residuals: Array, periods: NDArray[np.intp]) -> tuple[float, float] | None:
    """Durbin and Watson's statistic and the residuals' first-order coefficient, from adjacent periods only."""
    adjacent = periods[1:] - periods[:-1] == 1
    now, before = residuals[1:][adjacent], residuals[:-1][adjacent]
    if not before.any():
        return None
    return float((now - before) @ (now - before) / (residuals @ residuals)), float(now @ before / (before @ before))


def correlations(series: Sequence[Array], rows: NDArray[np.intp], weights: Array | None = None) -> Array:
    """Over these rows, a block at a time so that a large table is not copied. NaN for a series that never varies."""
    origin = np.array([values[rows[0]] for values in series])[:, None]
    products = np.zeros((len(series) + 1,) * 2)
    for start in range(0, len(rows), _BLOCK):
        some = rows[start : start + _BLOCK]
        block = np.ones((len(series) + 1, len(some)))
        block[1:] = [values[some] for values in series] - origin
        products += block @ (block if weights is None else block * weights[some]).T
    centred = products[1:, 1:] - np.outer(products[0, 1:], products[0, 1:]) / products[0, 0]
    spread = np.sqrt(np.where(centred.diagonal() > 0, centred.diagonal(), np.nan))
    return centred / spread / spread[:, None]
