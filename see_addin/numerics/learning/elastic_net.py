"""Lasso, ridge and elastic net, of least squares and of logit, along a falling sequence of λ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from see_addin.numerics.choice.arrays import ROUNDING, Floats, Mask
from see_addin.numerics.choice.binary import Binary
from see_addin.numerics.choice.failures import NotConverged
from see_addin.numerics.choice.links import LOGIT
from see_addin.numerics.learning.active_set import minimise, onward
from see_addin.numerics.learning.folds import Fold

GRID = 100
#: The grid's ends for the squared penalty λ(1-m), which has no units: from all shrunk away to nothing shrunk.
SQUARED_RANGE = (1e3, 1e-5)
MOST_NEWTON_STEPS = 100


def moments(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation (divisor n). That of a constant is infinite, which scales it to 0."""
    shares = weights / weights.sum()
    mean = shares @ x
    squares = x - mean
    squares *= squares
    spread = np.sqrt(shares @ squares)
    return mean, np.where(spread > ROUNDING * np.abs(mean), spread, np.inf)


@dataclass
class ElasticNet:
    """Minimises RSS/(2n) + λ(m Σ|b| + (1-m)/2 Σb²) on standardised terms, with a free constant.

    ``x`` is cases × terms, without the constant. ``offset`` is what terms with imposed coefficients add.
    """

    x: Floats
    y: Floats
    weights: Floats
    offset: Floats
    mix: float

    loss_name = "Mean squared error"

    def __post_init__(self) -> None:
        self.shares = self.weights / self.weights.sum()
        self.mean, self.spread = moments(self.x, self.weights)
        self.scaled = self.x - self.mean
        self.scaled /= self.spread

    @cached_property
    def gram(self) -> Floats:
        rooted = self.scaled * np.sqrt(self.shares)[:, None]
        return rooted.T @ rooted

    @cached_property
    def level(self) -> float:
        """The constant when every term is dropped."""
        y = self.y - self.offset
        return float(y[0] + self.shares @ (y - y[0]))  # exact if Y never varies

    @cached_property
    def slope(self) -> Floats:
        """The loss's gradient, negated, when every term is dropped."""
        return (self.shares * (self.y - self.expected(self.level + self.offset))) @ self.scaled

    def expected(self, index: Floats) -> Floats:
        return index

    def losses(self, index: Floats, y: Floats) -> Floats:
        return (y - index) ** 2

    def grid(self, depth: float = 1e-3) -> Floats:
        """Evenly spaced in logs, from a λ that leaves the constant alone down to ``depth`` times that."""
        top = float(np.abs(self.slope).max(initial=0)) / self.mix if self.mix else np.inf
        bottom = (top or 1.0) * depth
        if self.mix < 1:
            top, bottom = np.minimum([top, bottom], np.array(SQUARED_RANGE) / (1 - self.mix))
        return np.geomspace(top or 1.0, bottom, GRID)

    def path(self, penalties: Floats) -> Floats:
        """For each λ, the constant and the coefficients of the standardised terms."""
        return np.column_stack([np.full(len(penalties), self.level), _path(self.gram, self.slope, self.mix, penalties)])

    def in_units(self, path: Floats) -> Floats:
        """The same equations on the terms as they were given."""
        return _unscaled(path[:, 0], path[:, 1:], self.mean, self.spread)

    def cross_validate(self, folds: Sequence[Fold]) -> tuple[Floats, Floats]:
        """A grid and its held-out losses. If the best λ is near its end, as for a close fit, the grid goes deeper."""
        grid = self.grid()
        losses, deeper = self.held_out_losses(grid, folds), self.grid(1e-5)
        if losses.mean(axis=0).argmin() < 0.9 * GRID or deeper[-1] == grid[-1] or len(self.y) <= len(self.mean):
            return grid, losses
        return deeper, self.held_out_losses(deeper, folds)

    def held_out_losses(self, penalties: Floats, folds: Sequence[Fold]) -> Floats:
        """Folds × λ: the mean loss on each fold's test cases of the path fitted to its training cases."""
        losses = []
        for train, test in folds:
            path = self.path_by_subtraction(train, penalties)
            if path is None:
                part = type(self)(self.scaled[train], self.y[train], self.weights[train], self.offset[train], self.mix)
                path = part.in_units(part.path(penalties))
            index = path[:, :1] + path[:, 1:] @ self.scaled[test].T + self.offset[test]
            losses.append(self.losses(index, self.y[test]) @ self.weights[test] / self.weights[test].sum())
        return np.array(losses)

    def path_by_subtraction(self, train: Mask, penalties: Floats) -> Floats | None:
        """The training cases' own path, from the whole sample's sums less the others'; None if digits would be lost."""
        x, shares = self.scaled[~train], self.shares[~train]
        y, rest = (self.y - self.offset - self.level)[~train], 1 - shares.sum()
        rooted = x * np.sqrt(shares)[:, None]
        mean, level = -(shares @ x) / rest, -(shares @ y) / rest
        gram = (self.gram - rooted.T @ rooted) / rest - np.outer(mean, mean)
        if train.sum() <= 10 * len(mean) or not (gram.diagonal() * rest > 0.01).all():
            return None
        spread = np.sqrt(gram.diagonal())
        slope = ((self.slope - (shares * y) @ x) / rest - mean * level) / spread
        coefs = _path(gram / np.outer(spread, spread), slope, self.mix, penalties)
        return _unscaled(np.full(len(penalties), self.level + level), coefs, mean, spread)

    def parameters(self, coef: Floats, penalty: float) -> float:
        """Their effective number, with the constant: the trace of the hat matrix of the terms that are kept."""
        kept = np.flatnonzero(coef)
        values = np.linalg.eigvalsh(self.gram[np.ix_(kept, kept)])
        values = values[values > 1e-12]
        return 1 + float((values / (values + penalty * (1 - self.mix))).sum())


class LogitNet(ElasticNet):
    """Minus the mean log-likelihood stands in place of RSS/(2n). Y is 0, 1 or a share."""

    loss_name = "Log-loss"

    @cached_property
    def likelihood(self) -> Binary:
        """Its parameters are the constant, the terms' and a last one, always 1, for the offset."""
        rows = np.vstack([np.ones(len(self.y)), self.scaled.T, self.offset])
        return Binary(np.ascontiguousarray(rows), self.y, LOGIT, self.shares, np.eye(len(rows)), {})

    @cached_property
    def level(self) -> float:
        share = float(np.clip(self.shares @ self.y, 1e-9, 1 - 1e-9))
        level = float(np.log(share / (1 - share)))
        if not self.offset.any():
            return level
        rows = np.array([np.ones(len(self.y)), self.offset])
        summit = Binary(rows, self.y, LOGIT, self.shares, np.eye(2), {1: 1.0}).climb(np.array([level, 1.0]))
        if not summit.converged:
            raise NotConverged
        return float(summit.theta[0])

    def expected(self, index: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -index))

    def losses(self, index: Floats, y: Floats) -> Floats:
        return np.logaddexp(0, index) - y * index

    def path(self, penalties: Floats) -> Floats:
        """Newton's method, each step the exact penalised minimum of the likelihood's quadratic expansion."""
        theta = np.concatenate([[self.level], np.zeros(len(self.mean)), [1.0]])
        if not self.y.any() or (self.y == 1).all():  # a fold of one outcome
            return np.tile(theta[:-1], (len(penalties), 1))
        here, path = self.likelihood.evaluate(theta), []
        for penalty in penalties:
            for _ in range(MOST_NEWTON_STEPS):
                step = self._step(theta, here.gradient[:-1], here.information[:-1, :-1], penalty)
                if np.abs(step).max() <= 1e-4:  # the error after it is about its square
                    break
                height = here.loglik - self._cost(theta, penalty) - 1e-13
                here = self.likelihood.evaluate(theta + step)
                while not here.loglik - self._cost(theta + step, penalty) >= height and step.any():
                    step /= 2
                    here = self.likelihood.evaluate(theta + step)
                theta = theta + step
            else:
                raise NotConverged(np.flatnonzero(np.abs(step[1:-1]) > 1e-4))
            path.append((theta + step)[:-1])
        return np.array(path)

    def path_by_subtraction(self, train: Mask, penalties: Floats) -> None:
        """A likelihood is no sum of squares."""

    def _cost(self, theta: Floats, penalty: float) -> float:
        coef = theta[1:-1]
        return penalty * float(self.mix * np.abs(coef).sum() + (1 - self.mix) / 2 * coef @ coef)

    def _step(self, theta: Floats, gradient: Floats, information: Floats, penalty: float) -> Floats:
        """The constant is solved out, as it bears no penalty."""
        coef, with_constant = theta[1:-1], information[0, 1:] / information[0, 0]
        curvature = information[1:, 1:] - np.outer(with_constant, information[0, 1:])
        slope = gradient[1:] - with_constant * gradient[0] + curvature @ coef
        step = minimise(_stiffened(curvature, penalty, self.mix), slope, penalty * self.mix, coef) - coef
        step = np.concatenate([[gradient[0] / information[0, 0] - with_constant @ step], step, [0.0]])
        if not np.isfinite(step).all():
            raise NotConverged
        return step


def _path(gram: Floats, slope: Floats, mix: float, penalties: Floats) -> Floats:
    """λ × terms."""
    if not mix:
        values, vectors = np.linalg.eigh(gram)
        real = values > 1e-14 * len(values) * values.max(initial=0)
        coefs = (slope @ vectors[:, real]) / (values[real] + penalties[:, None]) @ vectors[:, real].T
        return coefs * (gram.diagonal() > 0)
    coefs, done = np.zeros((len(penalties) + 1, len(slope))), 0  # the last row is the start
    while done < len(penalties):
        penalty, before = penalties[done], coefs[done - 1]
        coef = coefs[done] = minimise(_stiffened(gram, penalty, mix), slope, penalty * mix, before)
        done += 1
        # While terms enter at every λ, looking ahead would find nothing.
        if mix == 1 and (len(coef) < 30 or (np.sign(coef) == np.sign(before)).all()):
            ahead = onward(gram, slope, coef, penalty, penalties[done:])
            coefs[done : done + len(ahead)] = ahead
            done += len(ahead)
    return coefs[:-1]


def _stiffened(curvature: Floats, penalty: float, mix: float) -> Floats:
    return curvature if mix == 1 else curvature + penalty * (1 - mix) * np.eye(len(curvature))


def _unscaled(levels: Floats, coefs: Floats, mean: Floats, spread: Floats) -> Floats:
    slopes = coefs / spread
    return np.column_stack([levels - slopes @ mean, slopes])
