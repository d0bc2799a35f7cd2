"""Student's t distribution. Importing SciPy for this one function would add half to the time of a small run."""

import math

_MOST_TERMS = 10_000


def p_value(t: float, df: float) -> float:
    """The chance of a t-value further from zero than this one."""
    if not 0 < abs(t) < 1e150:
        return math.nan if math.isnan(t) else float(t == 0)
    a, b, ratio = df / 2, 0.5, t * t / df
    x = 1 / (1 + ratio)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(-(a + b) * math.log1p(ratio) + math.log(abs(t)) - math.log(df) / 2 - log_beta)
    # The incomplete beta function, from whichever end its continued fraction converges faster.
    if x < (a + 1) / (a + b + 2):
        return front * _fraction(a, b, x) / a
    return 1 - front * _fraction(b, a, ratio * x) / b


def _fraction(a: float, b: float, x: float) -> float:
    """Abramowitz and Stegun's 26.5.8, by Lentz's method."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = lower
    for m in range(1, _MOST_TERMS):
        before, middle = value, a + 2 * m
        for term in (m * (b - m) * x / (middle - 1) / middle, -(a + m) * (a + b + m) * x / middle / (middle + 1)):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            value *= upper * lower
        if abs(value - before) <= 1e-14 * value:
            break
    return value
