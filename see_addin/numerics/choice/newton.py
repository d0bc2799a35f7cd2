"""The optimiser of every choice model: Newton's method within a trust region."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Mask

MOST_STEPS = 200
#: Below this eigenvalue, a curvature matrix with a unit diagonal counts as singular.
SINGULAR = 1e-12


class Point(NamedTuple):
    loglik: float
    gradient: Floats
    information: Floats  # minus the Hessian

    @classmethod
    def impossible(cls, size: int) -> "Point":
        return cls(-np.inf, np.zeros(size), np.zeros((size, size)))


class Summit(NamedTuple):
    """Where a search ended. ``information`` covers the free parameters."""

    theta: Floats
    loglik: float
    information: Floats
    converged: bool


def maximise(evaluate: Callable[[Floats], Point], start: Floats, free: Mask, tolerance: float = 1e-6) -> Summit:
    """Climb from ``start``, moving the ``free`` parameters, which should be of like scale.

    Convergence means a concave point whose Newton step is within ``tolerance``. That step is still taken, so the
    error left is about its square. A small gradient is not enough: it is also met on the way to infinity.
    """

    def at(theta: Floats) -> Point:
        with np.errstate(all="ignore"):
            loglik, gradient, information = evaluate(theta)
        if not (np.isfinite(loglik) and np.isfinite(information).all()):
            return Point.impossible(int(free.sum()))
        return Point(float(loglik), gradient[free], information[np.ix_(free, free)])

    def moved(step: Floats) -> Floats:
        trial = theta.copy()
        trial[free] += step
        return trial

    theta, here = start, at(start)
    if here.loglik == -np.inf or not free.any():
        return Summit(theta, here.loglik, here.information, here.loglik > -np.inf)
    radius, idle = 10.0, 0
    for _ in range(MOST_STEPS):
        step = _newton_step(here)
        if step is not None and (np.abs(step) <= tolerance * (1 + np.abs(theta[free]))).all():
            return Summit(moved(step), here.loglik + float(step @ here.gradient) / 2, here.information, True)
        if step is None or np.linalg.norm(step) > radius:
            step = _bounded_step(here, radius)
        there = at(moved(step))
        gain, noise = there.loglik - here.loglik, 1e-14 * (1 + abs(here.loglik))
        if gain >= -noise:
            theta, here = moved(step), there
            radius = max(radius, 3 * float(np.linalg.norm(step)))
        else:
            radius = float(np.linalg.norm(step)) / 4
        idle = idle + 1 if abs(gain) <= noise else 0
        if idle == 4:
            break
    return Summit(theta, here.loglik, here.information, False)


def inverse(information: Floats) -> Floats | None:
    """The inverse of a positive definite matrix whose rows may differ widely in scale; None for any other."""
    diagonal = np.diag(information)
    if (diagonal < 1e-150).any():
        return None
    scale = np.outer(diagonal, diagonal) ** -0.5
    values, vectors = np.linalg.eigh(information * scale)
    return None if (values < SINGULAR).any() else (vectors / values) @ vectors.T * scale


def _newton_step(point: Point) -> Floats | None:
    inverted = inverse(point.information)
    return None if inverted is None else inverted @ point.gradient


def _bounded_step(point: Point, radius: float) -> Floats:
    """An uphill step no longer than ``radius``: curvatures are made positive, then damped until the step fits."""
    values, vectors = np.linalg.eigh(point.information)
    slopes = vectors.T @ point.gradient
    enough = max(float(np.linalg.norm(slopes)) / radius, 1e-200)
    dampings = np.maximum(enough * 0.7 ** np.arange(60, -1, -1), 1e-14 * np.abs(values).max())
    steps = slopes / (np.abs(values) + dampings[:, None])
    return vectors @ steps[np.argmax(np.linalg.norm(steps, axis=1) <= radius * (1 + 1e-9))]
