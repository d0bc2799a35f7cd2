"""The two symmetric distributions behind binary and ordered models."""

from typing import Protocol

import numpy as np

from see_addin.numerics.choice.arrays import Floats


class Link(Protocol):
    def cdf(self, z: Floats) -> Floats: ...

    def quantile(self, p: Floats) -> Floats: ...

    def density(self, z: Floats) -> tuple[Floats, Floats]:
        """The density and its derivative."""

    def log_cdf(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """The log of the distribution function, its derivative, and minus its second, accurate in both tails."""


class Logistic:
    def cdf(self, z: Floats) -> Floats:
        tail = np.exp(-np.abs(z))
        return np.where(z > 0, 1, tail) / (1 + tail)

    def quantile(self, p: Floats) -> Floats:
        return np.log(p / (1 - p))

    def density(self, z: Floats) -> tuple[Floats, Floats]:
        tail = np.exp(-np.abs(z))
        density = tail / (1 + tail) ** 2
        return density, -density * np.tanh(z / 2)

    def log_cdf(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        tail = np.exp(-np.abs(z))
        larger = 1 / (1 + tail)
        smaller = tail * larger
        return np.minimum(z, 0) - np.log1p(tail), np.where(z > 0, smaller, larger), smaller * larger


class Normal:
    def cdf(self, z: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr(z)

    def quantile(self, p: Floats) -> Floats:
        from scipy.special import ndtri

        return ndtri(p)

    def density(self, z: Floats) -> tuple[Floats, Floats]:
        density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        return density, -z * density

    def log_cdf(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        from scipy.special import log_ndtr

        log = log_ndtr(z)
        mills = np.exp(-z * z / 2 - log) / np.sqrt(2 * np.pi)
        return log, mills, np.clip(mills * (mills + z), 0, 1)


LOGIT: Link = Logistic()
PROBIT: Link = Normal()
