"""Whether two programs gave the same answer. Each check returns the gap that it found, or raises Disagree."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Disagree(Exception):
    pass


def _pair(what: str, ours: ArrayLike, theirs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.array(ours, float), np.array(theirs, float)
    if first.shape != second.shape or not first.size:
        raise Disagree(f"{what}: {first.size:,} numbers against {second.size:,}")
    return first, second


def _within(what: str, gap: float, tolerance: float) -> str:
    if not gap <= tolerance:  # so that a missing number fails
        raise Disagree(f"{what}: a gap of {gap:.2g}, where {tolerance:g} is allowed")
    return f"{what} {gap:.0e}" if gap else f"{what} equal"


def close(what: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float, floor: float = 1e-6) -> str:
    """The largest relative gap. Numbers smaller than ``floor`` count as that large."""
    first, second = _pair(what, ours, theirs)
    return _within(what, float((np.abs(first - second) / np.maximum(np.abs(second), floor)).max()), tolerance)


def by_name(what: str, ours: Mapping[str, ArrayLike], theirs: Mapping[str, ArrayLike], tolerance: float) -> str:
    if not theirs or ours.keys() != theirs.keys():
        raise Disagree(f"{what}: only one side has {min(ours.keys() ^ theirs.keys(), default='any')}")
    first, second = zip(*(_pair(f"{what} of {name}", ours[name], theirs[name]) for name in theirs))
    return close(what, np.hstack(first), np.hstack(second), tolerance)


def same_bands(ours: ArrayLike, theirs: ArrayLike, draws: int) -> str:
    """Percentiles 10, 50 and 90, along the first axis, from different random numbers.

    With n normal draws on each side, the gap in a percentile has a spread of about 0.9/√n of the band's width.
    """
    first, second = _pair("bands", ours, theirs)
    width, noise = second[2] - second[0], draws**-0.5
    placed = float(np.sqrt(np.mean(((first - second) / width) ** 2)))
    stretched = abs(float(np.median((first[2] - first[0]) / width)) - 1)
    return f"{_within('percentiles', placed, 2 * noise)}, {_within('widths', stretched, noise)}"


def same_fit(ours: dict[str, Any], theirs: dict[str, Any], tolerance: float) -> str:
    """In all that the peer gives. The tolerance allows for where its search stops."""
    gaps = [close("coefficients", ours["coef"], theirs["coef"], tolerance, floor=0.1)]
    if "se" in theirs:
        gaps.append(close("errors", ours["se"], theirs["se"], tolerance))
    if "loglik" in theirs:
        gaps.append(close("log-likelihood", ours["loglik"], theirs["loglik"], tolerance / 1000))
    return ", ".join(gaps)


def same_results(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    """Two of our own runs, as JSON."""

    def numbers(value: Any) -> list[float]:
        if isinstance(value, dict | list):
            return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers(item)]
        return [value] if type(value) in (int, float) else []

    return close("results", numbers(ours), numbers(theirs), 1e-8)
