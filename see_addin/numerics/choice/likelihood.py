"""What the choice models share: from a likelihood to checked estimates in the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, Mask, subsample
from see_addin.numerics.choice.covariance import covariance
from see_addin.numerics.choice.diagnosis import check_identified, check_overlap
from see_addin.numerics.choice.failures import NotConverged, NotIdentified
from see_addin.numerics.choice.newton import Point, Summit, inverse, maximise
from see_addin.numerics.regression import Errors

#: Imposed values by the parameter's position, in the user's units.
Fixed = Mapping[int, float]

PILOT_CASES = 12_000
#: With less curvature per case than this in some direction, a maximum is checked before it is believed.
FLAT = 1e-7


@dataclass(frozen=True)
class Estimate:
    """Fixed parameters have zero rows in ``covariance``. ``n`` is the sum of the cases' weights."""

    coef: Floats
    covariance: Floats
    free: Mask
    loglik: float
    n: float

    @property
    def se(self) -> Floats:
        return np.where(self.free, np.sqrt(np.maximum(np.diag(self.covariance), 0)), np.nan)


class Likelihood(ABC):
    """A log-likelihood in standardised parameters, which ``transform`` turns into the user's.

    ``transform`` only rescales the parameters in ``fixed``; it may shift the others.
    """

    weights: Floats  # one per independent case
    transform: Floats
    fixed: Fixed

    @abstractmethod
    def evaluate(self, theta: Floats) -> Point: ...

    @abstractmethod
    def scores(self, theta: Floats) -> Floats:
        """Each case's unweighted gradient, parameters × cases."""

    @property
    def free(self) -> Mask:
        return ~np.isin(np.arange(len(self.transform)), list(self.fixed))

    def climb(self, start: Floats, tolerance: float = 1e-6) -> Summit:
        start = start.copy()
        for position, value in self.fixed.items():
            start[position] = value / self.transform[position, position]
        return maximise(self.evaluate, start, self.free, tolerance)

    def failure(self, summit: Summit) -> NotConverged | NotIdentified:
        """Blame the parameters of the flattest direction at the end of a failed search."""
        values, vectors = np.linalg.eigh(summit.information)
        flattest = np.abs(vectors[:, np.argmin(np.abs(values))]) if len(values) else values
        return NotConverged(np.flatnonzero(self.free)[flattest >= 0.3 * flattest.max(initial=0)])

    def estimate(self, summit: Summit, errors: Errors) -> Estimate:
        bread, free = inverse(summit.information), self.free
        if not summit.converged or bread is None:
            raise self.failure(summit)
        inner = covariance(bread, lambda: self.scores(summit.theta)[free], self.weights, errors)
        coef, outer = self.transform @ summit.theta, self.transform[:, free]
        coef[list(self.fixed)] = list(self.fixed.values())
        return Estimate(coef, outer @ inner @ outer.T, free, summit.loglik, float(self.weights.sum()))


class ConcaveLikelihood(Likelihood):
    """One with a single maximum, unless its terms are collinear or separate the outcomes."""

    @abstractmethod
    def contrasts(self) -> tuple[Floats, Ints]:
        """The contrasts (see ``diagnosis``), and the case of each."""

    @abstractmethod
    def on(self, cases: Ints) -> "ConcaveLikelihood":
        """The likelihood of some cases, in the same parameters."""

    def start(self) -> Floats:
        return np.zeros(len(self.transform))

    def summit(self) -> Summit:
        """The maximum, or the failure that says why there is none. A large sample starts from a subsample's."""
        start = self.start()
        if len(self.weights) > 3 * PILOT_CASES:
            pilot = self.on(subsample(len(self.weights), PILOT_CASES)).climb(start, 1e-2)
            start = pilot.theta if pilot.converged else start
        summit = self.climb(start)
        if not summit.converged or (np.linalg.eigvalsh(summit.information) < FLAT * self.weights.sum()).any():
            contrasts, cases = self.contrasts()
            check_identified(contrasts, self.free, self.transform)
            check_overlap(contrasts, cases, self.free, self.transform)
        if not summit.converged:
            raise self.failure(summit)
        return summit

    def fit(self, errors: Errors) -> Estimate:
        return self.estimate(self.summit(), errors)


def shares_loglik(totals: Floats) -> float:
    """The log-likelihood of constants alone, where every case can have every outcome, from the outcomes' totals."""
    seen = totals[totals > 0]
    return float(seen @ np.log(seen / seen.sum()))
