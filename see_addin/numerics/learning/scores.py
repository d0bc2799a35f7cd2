"""How far predictions are from what happened. Arrays are outcomes × cases; a plain number is one outcome."""

from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, Mask

#: What an outcome that was given no chance costs: a log-loss of 34.5.
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Truth:
    """Numbers, or, with the outcomes that were ``available``, each class's share of a case."""

    values: Floats
    weights: Floats
    available: Mask | None = None

    @property
    def is_classes(self) -> bool:
        return self.available is not None

    @property
    def strata(self) -> Ints:
        return self.values.argmax(axis=0) * self.is_classes

    def on(self, cases: Mask | Ints) -> "Truth":
        available = None if self.available is None else self.available[:, cases]
        return Truth(self.values[:, cases], self.weights[cases], available)

    def loss(self, predicted: Floats) -> float:
        """Log-loss, or RMSE."""
        if self.is_classes:
            return self._mean(-(self.values * np.log(np.maximum(predicted, LEAST_PROBABILITY))).sum(axis=0))
        return self._mean(((self.values - predicted) ** 2).mean(axis=0)) ** 0.5

    def accuracy(self, predicted: Floats) -> float:
        """The share of cases that had the likeliest outcome, ties split evenly. NaN for numbers."""
        if not self.is_classes:
            return np.nan
        likeliest = predicted >= predicted.max(axis=0) - 1e-12
        return self._mean((self.values * likeliest).sum(axis=0) / likeliest.sum(axis=0))

    def guess(self, train: Mask, test: Mask) -> Floats:
        """For the test cases, the training cases' mean; for classes, their shares among those available."""
        mean = self.values[:, train] @ self.weights[train] / self.weights[train].sum()
        if self.available is None:
            return np.repeat(mean[:, None], test.sum(), axis=1)
        shares = np.maximum(mean, LEAST_PROBABILITY)[:, None] * self.available[:, test]
        return shares / shares.sum(axis=0)

    def _mean(self, values: Floats) -> float:
        return float(values @ self.weights / self.weights.sum())
