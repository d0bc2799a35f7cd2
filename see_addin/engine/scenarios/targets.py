"""Finding the factors on levers that meet a scenario's targets."""

from collections.abc import Callable

import numpy as np

from see_addin.expressions.functions import Array

#: A target is met within this share of its size.
MET = 1e-9
_CLOSE = 1e-12
_POWERS = np.array([1 / 16, 1 / 8, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 10, 13, 16, 20])
_FIRST_TRIES = np.concatenate([[0.0, 1.0], 2.0**_POWERS, 2.0**-_POWERS])
_AROUND = np.concatenate([[0.0], 10.0 ** -np.arange(2, 10, 2), -(10.0 ** -np.arange(2, 10, 2))])
_ROUNDS = 16

#: From factors, by target and trial, to each target's miss as a share of its size; NaN where a trial fails.
Misses = Callable[[Array], Array]


@np.errstate(all="ignore")  # far-off trials may overflow
def find_factors(misses: Misses, targets: int) -> Array:
    """Factors of zero or more. A target that cannot be met gets the one that comes nearest."""
    factors = np.ones(targets)
    for _ in range(1 if targets == 1 else 8):
        before = factors.copy()
        for target in range(targets):
            factors[target] = _search(misses, factors, target)
        if targets > 1 and (together := _newton(misses, factors)) is not None:
            return together
        if np.allclose(factors, before, rtol=MET, atol=0):
            break
    return factors


def _search(misses: Misses, factors: Array, target: int) -> float:
    """Try many factors at a time, closing in on the crossing nearest to no change or, without one, on the best."""
    tried, missed = np.empty(0), np.empty(0)
    best, fresh = float(factors[target]), _FIRST_TRIES
    for _ in range(_ROUNDS):
        trials = factors[:, None].repeat(len(fresh) + 1, axis=1)
        trials[target] = [best, *fresh]  # large loops take their slopes from the first trial
        tried, order = np.unique(np.append(tried, trials[target]), return_index=True)
        missed = np.append(missed, misses(trials)[target])[order]
        size = np.where(np.isnan(missed), np.inf, np.abs(missed))
        place = _least_change(tried, np.flatnonzero(size <= max(size.min() * (1 + _CLOSE), _CLOSE)))
        best = float(tried[place])
        if size[place] <= _CLOSE:
            break
        if len(crossings := np.flatnonzero(np.abs(np.diff(np.sign(missed))) == 2)):
            left = _least_change(tried, crossings)
            low, high = tried[left : left + 2]
            guesses = size[left] / (size[left] + size[left + 1]) + _AROUND
        else:
            low, high, guesses = tried[max(place - 1, 0)], tried[min(place + 1, len(tried) - 1)], np.empty(0)
        if high - low <= (_CLOSE * high if len(crossings) else MET * max(high, 1e-3)):
            break
        fresh = low + (high - low) * np.append(np.linspace(0, 1, 18)[1:-1], guesses.clip(0, 1))
    return best


def _least_change(factors: Array, places: np.ndarray) -> int:
    return int(places[np.abs(np.log(np.maximum(factors[places], 1e-300))).argmin()])


def _newton(misses: Misses, factors: Array) -> Array | None:
    """Meet several targets at once, where each lever moves the others' targets too."""
    for _ in range(25):
        bumps = 1e-6 * np.maximum(factors, 1e-3)
        found = misses(np.column_stack([factors, factors[:, None] + np.diag(bumps)]))
        if np.abs(found[:, 0]).max() <= 100 * _CLOSE:
            return factors
        if np.isnan(found).any():
            break
        step = np.linalg.lstsq((found[:, 1:] - found[:, :1]) / bumps, -found[:, 0], rcond=None)[0]
        trials = np.maximum(factors[:, None] + step[:, None] * 0.5 ** np.arange(8), 0)
        left = np.nan_to_num(np.linalg.norm(misses(trials), axis=0), nan=np.inf)
        if not left.min() < np.linalg.norm(found[:, 0]):
            break
        factors = trials[:, left.argmin()]
    return None
