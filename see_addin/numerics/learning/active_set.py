"""The exact minimum of a quadratic plus an absolute-value penalty: ½ b'Hb - c'b + λ Σ|b|."""

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.failures import NotConverged

#: Added to the diagonal for a step, so that among collinear terms it runs on until one of them reaches zero.
#: Optimality is judged without it.
DAMPING = 1e-12
TOLERANCE = 1e-11
MOST_ENTERING = 20


def minimise(curvature: Floats, slope: Floats, penalty: float, start: Floats) -> Floats:
    """Newton steps on the non-zero coefficients with their signs held. H should have a diagonal near 1 or below."""
    if not penalty:
        return start + _step(curvature.copy(), slope - curvature @ start)
    coef, size = start.copy(), float(np.abs(slope).max(initial=0))
    settled = True
    for _ in range(200 + 50 * len(coef)):
        pull, signs = slope - curvature @ coef, np.sign(coef)
        excess = np.abs(pull - penalty * signs) - penalty * (signs == 0)
        tolerance = TOLERANCE * size + 1e-14 * np.abs(coef).sum()
        if excess.max(initial=0) <= tolerance:
            return coef
        if settled:
            entering = np.flatnonzero((excess > tolerance) & (signs == 0))
            entering = entering[np.argsort(-excess[entering], kind="stable")[:MOST_ENTERING]]
            signs[entering] = np.sign(pull[entering])
        while True:
            active = np.flatnonzero(signs)
            held, now = signs[active], coef[active]
            step = _step(curvature.take(active, 0).take(active, 1), pull[active] - penalty * held)
            backwards = (now == 0) & (step * held < 0)
            if not backwards.any():
                break
            signs[active[backwards]] = 0
        crossing = np.flatnonzero((now + step) * held < 0)
        settled = not len(crossing)
        if settled:
            coef[active] += step
        else:
            reach = -now[crossing] / step[crossing]
            coef[active] += reach.min() * step
            coef[active[crossing[reach.argmin()]]] = 0
    raise NotConverged(np.flatnonzero(excess > tolerance))


def onward(curvature: Floats, slope: Floats, coef: Floats, penalty: float, further: Floats) -> Floats:
    """The minima at the first few of the ``further`` penalties: those at which ``coef`` keeps its signs and zeros.

    Up to there, the minimum is linear in the penalty.
    """
    signs = np.sign(coef)
    active = np.flatnonzero(signs)
    direction = np.zeros(len(coef))
    direction[active] = _step(curvature.take(active, 0).take(active, 1), signs[active])
    falls, penalties = (penalty - further)[:, None], further[:, None]
    coefs = coef + falls * direction
    pulls = slope - curvature @ coef - falls * (curvature @ direction)
    excess = np.abs(pulls - penalties * signs) - penalties * (signs == 0)
    holds = ((excess <= TOLERANCE * np.abs(slope).max(initial=0)) & (np.sign(coefs) == signs)).all(axis=1)
    return coefs if holds.all() else coefs[: holds.argmin()]


def _step(block: Floats, pull: Floats) -> Floats:
    block.flat[:: len(block) + 1] += DAMPING
    return np.linalg.solve(block, pull)
