"""Operators and functions on arrays, with Excel's results. Where Excel gives an error, they give NaN."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Spreadsheets compare and round at 15 digits, so that 0.1 + 0.2 = 0.3.
_FUZZ = 2.0**-48


class Function(NamedTuple):
    apply: Callable[..., Array]
    fewest: int = 1
    most: int = 1
    logical: bool = False
    #: Applied to its arguments two at a time.
    folds: bool = False


def _finite(values: Array) -> Array:
    """Infinity must not go on to become a plausible number, as in EXP(LN(0))."""
    values[np.isinf(values)] = np.nan
    return values


def _unless_missing(result: NDArray[np.generic], *args: Array) -> Array:
    return np.where(reduce(np.logical_or, map(np.isnan, args)), np.nan, result)


def _choose(test: Array, yes: Array, no: Array) -> Array:
    return _unless_missing(np.where(test != 0, yes, no), test)


def _power(base: Array, exponent: Array) -> Array:
    result = np.where((base == 0) & (exponent == 0), np.nan, np.power(base, exponent))
    return _unless_missing(_finite(result), base, exponent)


def _comparison(test: np.ufunc) -> Function:
    def compare(left: Array, right: Array) -> Array:
        gap = left - right
        return _unless_missing(test(np.where(np.abs(gap) < _FUZZ * np.abs(left), 0.0, gap), 0), gap)

    return Function(compare, 2, 2, logical=True)


def _snap(values: Array) -> Array:
    nearest = np.rint(values)
    return np.where(np.abs(values - nearest) < _FUZZ * np.abs(values), nearest, values)


def _round(values: Array, digits: Array) -> Array:
    scale = 10.0 ** np.trunc(digits)
    return np.sign(values) * np.floor(_snap(np.abs(values) * scale * 2) / 2 + 0.5) / scale


def _to_multiple(direction: np.ufunc, at_zero_step: float) -> Function:
    def to_multiple(values: Array, step: Array) -> Array:
        result = np.where(step == 0, at_zero_step * values, direction(_snap(values / step)) * step)
        return np.where((values > 0) & (step < 0), np.nan, result)

    return Function(to_multiple, 1, 2)


def _normal_cdf(values: Array) -> Array:
    from scipy.special import ndtr

    return ndtr(values)


FUNCTIONS: dict[str, Function] = {
    "+": Function(np.add, folds=True),
    "neg": Function(np.negative),
    "*": Function(np.multiply),
    "/": Function(lambda left, right: _finite(left / right)),
    "^": Function(_power),
    "=": _comparison(np.equal),
    "<>": _comparison(np.not_equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "LN": Function(lambda values: _finite(np.log(values))),
    "LOG10": Function(lambda values: _finite(np.log10(values))),
    "EXP": Function(lambda values: _finite(np.exp(values))),
    "SQRT": Function(np.sqrt),
    "ABS": Function(np.abs),
    "NORMSDIST": Function(_normal_cdf),
    "MIN": Function(np.minimum, 1, 255, folds=True),
    "MAX": Function(np.maximum, 1, 255, folds=True),
    "IF": Function(_choose, 2, 3),
    "AND": Function(lambda a, b: _unless_missing((a != 0) & (b != 0), a, b), 1, 255, logical=True, folds=True),
    "OR": Function(lambda a, b: _unless_missing((a != 0) | (b != 0), a, b), 1, 255, logical=True, folds=True),
    "NOT": Function(lambda values: _unless_missing(values == 0, values), logical=True),
    "ROUND": Function(_round, 1, 2),
    "CEILING": _to_multiple(np.ceil, 0.0),
    "FLOOR": _to_multiple(np.floor, np.nan),
}

#: The last argument, where the user may leave it out.
DEFAULTS = {"IF": 0.0, "ROUND": 0.0, "CEILING": 1.0, "FLOOR": 1.0}
