"""Which parameters keep a likelihood from having a maximum.

A *contrast* is a row whose product with the parameters says how strongly a case's outcome is favoured over one
rival outcome. A direction that changes no contrast is not identified. One that raises some and lowers none
separates the data (Albert and Anderson, 1984).
"""

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, Mask, subsample
from see_addin.numerics.choice.failures import NotIdentified, Separated

#: A term is dependent when the terms before it leave less than this part of its sum of squares.
DEPENDENT = 1e-11
SLACK = 1e-7


def independent(gram: Floats, candidates: Mask) -> Mask:
    """The candidates that are no linear combination of earlier ones."""
    left, kept = gram.copy(), np.zeros(len(gram), dtype=bool)
    for column in np.flatnonzero(candidates):
        if left[column, column] > DEPENDENT * max(gram[column, column], DEPENDENT * gram.max()):
            kept[column] = True
            left -= np.outer(left[column], left[column] / left[column, column])
    return kept


def check_identified(contrasts: Floats, free: Mask, transform: Floats) -> None:
    """Raise for the first dependent parameter, together with those that it depends on."""
    gram = contrasts.T @ contrasts
    kept = independent(gram, free)
    for column in np.flatnonzero(free & ~kept):
        before = np.flatnonzero(kept[:column])
        direction = np.zeros(len(free))
        direction[column] = -1
        direction[before] = np.linalg.solve(gram[np.ix_(before, before)], gram[before, column])
        raise NotIdentified(_involved(direction, transform))


def check_overlap(contrasts: Floats, cases: Ints, free: Mask, transform: Floats) -> None:
    """Raise if the data are separated, naming a set of parameters of which none can be spared."""
    direction = _separating(contrasts, free)
    if direction is None:
        return
    allowed = free.copy()
    is_constant = np.count_nonzero(transform, axis=1) > 1
    for column in np.lexsort((-np.arange(len(free)), np.abs(direction), is_constant)):
        fewer = allowed & (np.arange(len(free)) != column)
        found = direction if abs(direction[column]) < SLACK else _separating(contrasts, fewer)
        if found is not None:
            allowed, direction = fewer, found
    margins = contrasts @ direction
    raise Separated(_involved(direction, transform), np.unique(cases[margins > 10 * SLACK * margins.max()]))


def _separating(contrasts: Floats, allowed: Mask) -> Floats | None:
    """Solve the linear programme on a few contrasts, and add those that its answer lowers until there are none."""
    from scipy.optimize import linprog

    bounds = [(-1, 1) if may_move else (0, 0) for may_move in allowed]
    total = contrasts.sum(axis=0)
    active = subsample(len(contrasts), 300)
    while True:
        answer = linprog(-total, A_ub=-contrasts[active], b_ub=np.zeros(len(active)), bounds=bounds)
        if answer.x is None:
            return None
        margins = contrasts @ answer.x
        if margins.max() < 1000 * SLACK:
            return None
        lowered = np.flatnonzero(margins < -SLACK * margins.max())
        if not len(lowered):
            return answer.x
        unseen = np.setdiff1d(lowered, active)
        if not len(unseen):
            return None
        active = np.concatenate([active, unseen[np.argsort(margins[unseen])[:300]]])


def _involved(direction: Floats, transform: Floats) -> Ints:
    """The user's parameters that move along a direction of the standardised ones."""
    direction = np.where(np.abs(direction) > 1e-6 * np.abs(direction).max(), direction, 0)
    return np.flatnonzero(np.abs(transform @ direction) > 1e-6 * (np.abs(transform) @ np.abs(direction)))
