"""The Hausman-McFadden test of the independence of irrelevant alternatives."""

from dataclasses import replace

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.diagnosis import independent
from see_addin.numerics.choice.inference import ChiSquare
from see_addin.numerics.choice.likelihood import FLAT
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.newton import maximise


def hausman_mcfadden(model: Multinomial, coef: Floats) -> list[ChiSquare | None]:
    """A test with each alternative removed in turn; None where the remaining choices cannot be fitted.

    The statistic is negative when the difference of the two covariances is not positive definite.
    """
    theta, free = np.linalg.solve(model.transform, coef), model.free
    covariance = np.linalg.inv(model.evaluate(theta).information[np.ix_(free, free)])
    return [_without(model, theta, covariance, removed) for removed in range(model.design.alternatives)]


def _without(model: Multinomial, theta: Floats, covariance: Floats, removed: int) -> ChiSquare | None:
    cases = np.flatnonzero(model.chosen[removed] == 0)
    if not len(cases):
        return None
    rest = replace(model, design=model.design.without(removed)).on(cases)
    information = rest.evaluate(theta).information
    # Rounding leaves a trace of information on a term that no longer varies.
    kept = independent(information, model.free & (np.diag(information) > 1e-12 * rest.weights.sum()))
    if not kept.any():
        return None
    summit = maximise(rest.evaluate, theta, kept)
    if not summit.converged or (np.linalg.eigvalsh(summit.information) < FLAT**2 * rest.weights.sum()).any():
        return None
    # The remaining choices identify only these combinations of the parameters, such as gaps between constants.
    combinations = np.linalg.solve(information[np.ix_(kept, kept)], information[np.ix_(kept, model.free)])
    root = np.linalg.cholesky(summit.information)
    explained = root.T @ combinations @ covariance @ combinations.T @ root
    values, vectors = np.linalg.eigh(np.eye(len(root)) - explained)
    gaps, usable = vectors.T @ root.T @ (summit.theta - theta)[kept], np.abs(values) > 1e-6
    return ChiSquare(float((gaps[usable] ** 2 / values[usable]).sum()), int(usable.sum())) if usable.any() else None
