"""Averaging forecasts of one series. Each member forecasts its change as driver effects plus a trend.

Every member is estimated at many origins in one go, each time on the observations up to that origin alone. The
last origin gives the forecast; the errors from the others give the weights and the bands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Index = NDArray[np.intp]

#: A year multiplies a damped trend, and an observation's weight, by this.
DAMPING = 0.9
DISCOUNT = 0.9
MOST_ORIGINS = 60
#: Changes that a past origin must have behind it, beyond one for each driver.
FEWEST_CHANGES = 4
#: Weights go by errors up to this many years ahead.
SCORED_YEARS = 10
#: Equal weights, and the band carried on from the horizon before, count as much as this many past origins.
PRIOR_ORIGINS = 4
MOST_SMOOTHING = 0.9


class Member(NamedTuple):
    """``drivers`` says what Y is regressed on them in, if at all; a trend is what they leave of Y's changes."""

    name: str
    drivers: Literal["levels", "changes"] | None
    trend: Literal["damped", "steady"] | None


DAMPED_TREND = Member("Damped trend", None, "damped")
WITH_DRIVERS = (
    Member("Levels", "levels", None),
    Member("Growth", "changes", None),
    Member("Growth and damped trend", "changes", "damped"),
    DAMPED_TREND,
)
WITHOUT_DRIVERS = (Member("No change", None, None), DAMPED_TREND, Member("Steady trend", None, "steady"))


@dataclass
class History:
    """The observations, in order. ``x`` has a column for each driver, scaled so that a slope of 1 is a large one."""

    y: Array
    x: Array
    dummies: NDArray[np.bool_]  # the columns that every member uses
    times: Index
    season: Index  # from 0
    seasons: int
    per_year: float

    @cached_property
    def pairs(self) -> tuple[Index, Index]:
        """Each observation that has an earlier one in its season, and the latest such."""
        order = np.argsort(self.season, kind="stable")
        same = np.diff(self.season[order]) == 0
        return order[1:][same], order[:-1][same]

    @cached_property
    def spans(self) -> Array:
        later, earlier = self.pairs
        return (self.times[later] - self.times[earlier]).astype(float)

    @property
    def damping(self) -> float:
        """For one period."""
        return float(DAMPING ** (1 / self.per_year))

    def changes(self, values: Array) -> Array:
        """Along the last axis, from the same season a year before, or across a gap."""
        later, earlier = self.pairs
        return values[..., later] - values[..., earlier]

    def supports(self, member: Member) -> bool:
        """Whether estimating it leaves a degree of freedom."""
        return bool(len(self.spans) > self.columns(member).sum() + bool(member.trend))

    def columns(self, member: Member) -> NDArray[np.bool_]:
        return self.dummies | bool(member.drivers)


class Parameters(NamedTuple):
    """A period's change is ``slopes @ change of x + steady + damped * damping**horizon + change of seasonal``.

    ``passing`` is the part of the last value that will not last. Axes run member, origin, then driver or season.
    """

    slopes: Array
    steady: Array
    damped: Array
    seasonal: Array
    passing: Array


class Average(NamedTuple):
    """``members`` and ``weights`` are those of the last origin. Errors go by member and horizon, from 1."""

    members: Parameters
    weights: Array
    combined: Parameters
    #: Root mean squares of past errors, with the average's last; NaN where ``counts`` has none.
    errors: Array
    counts: Array
    #: The average's changes over the sample, less driver and seasonal effects, have this mean for a period.
    past_trend: float
    spread: Array


def average(history: History, members: Sequence[Member], horizons: int) -> Average:
    times, origins = history.times, _origins(history)
    ahead = times - times[origins, None]
    memory = np.where(ahead <= 0, DISCOUNT ** (np.abs(ahead) / history.per_year), 0.0)
    found = Parameters(*map(np.array, zip(*(_estimate(history, member, origins, memory) for member in members))))
    ahead = np.where(_foreseeable(history, origins), ahead, 0)
    errors = _errors(history, found, origins, ahead)
    weights = _weights(errors, ahead, memory, history.per_year)
    errors = np.concatenate([errors, [np.einsum("mo,mon->on", weights, errors)]])
    future = ahead > 0
    counts = np.bincount(ahead[future], minlength=2)[1:].astype(float)
    squares = np.array([np.bincount(ahead[future], own[future] ** 2, minlength=2)[1:] for own in errors])
    last = Parameters(*(values[:, -1] for values in found))
    combined = Parameters(*(weights[:, -1] @ values for values in last))
    rest = history.y - history.x @ combined.slopes - combined.seasonal[history.season]
    past_trend = float(history.changes(rest).sum() / history.spans.sum())
    variance = float(np.mean((np.diff(rest) - past_trend * np.diff(times)) ** 2 / np.diff(times)))
    # The mean that was taken out is itself estimated.
    variance *= len(times) / (len(times) - 2)
    rms = np.sqrt(squares / np.where(counts > 0, counts, np.nan))
    spread = _spread(squares[-1], counts, variance, horizons, history.per_year)
    return Average(last, weights[:, -1], combined, rms, counts, past_trend, spread)


def _origins(history: History) -> Index:
    """Places among the observations, ending with the last."""
    later, last = np.sort(history.pairs[0]), len(history.y) - 1
    needed = max(FEWEST_CHANGES, history.seasons) + history.x.shape[1]
    first = int(later[needed - 1]) if len(later) >= needed else last
    return np.linspace(last, first, min(last - first + 1, MOST_ORIGINS)).round().astype(np.intp)[::-1]


def _foreseeable(history: History, origins: Index) -> NDArray[np.bool_]:
    """By origin and observation: not under a dummy whose effect nothing had yet shown."""
    moved = history.x[:, history.dummies] != history.x[0, history.dummies]
    return ~((origins[:, None] < moved.argmax(axis=0)) @ moved.T)


def _estimate(history: History, member: Member, origins: Index, memory: Array) -> Parameters:
    """``memory`` is each observation's weight at each origin."""
    slopes = _slopes(history, member, memory)
    rest = history.y - slopes @ history.x.T
    recent = memory[:, history.pairs[0]]
    weights = (recent > 0) * 1.0 if member.trend == "steady" else recent
    trend = (weights * history.changes(rest)).sum(axis=1) / (weights @ history.spans)
    seasonal = _seasonal(history, rest, memory)
    passing = _passing(history, rest - seasonal[:, history.season] - np.outer(trend, history.times), origins, memory)
    return Parameters(slopes, trend * (member.trend == "steady"), trend * (member.trend == "damped"), seasonal, passing)


def _slopes(history: History, member: Member, memory: Array) -> Array:
    slopes, own = np.zeros((len(memory), history.x.shape[1])), history.columns(member)
    x = history.x[:, own]
    if member.drivers == "levels":
        constants = history.season[:, None] == np.arange(history.seasons)
        slopes[:] = _shrunk(np.column_stack([x - x[0], constants]), history.y - history.y[0], memory, x.shape[1])
    elif own.any():
        columns = np.column_stack([history.changes(x.T).T, *[history.spans] * bool(member.trend)])
        weights = memory[:, history.pairs[0]] * history.seasons / history.spans
        slopes[:, own] = _shrunk(columns, history.changes(history.y), weights, x.shape[1])
    return slopes


def _shrunk(x: Array, y: Array, weights: Array, drivers: int) -> Array:
    """For each row of weights, the first ``drivers`` slopes under a standard normal prior on each.

    What the data settle is left as least squares has it; drivers that move together share their effect.
    """
    gram = np.array([x.T * row @ x for row in weights])
    moments, identity = (weights * y @ x)[:, :, None], np.eye(x.shape[1])
    gram = gram + identity * (1e-12 * gram + 1e-20)
    residuals = y - np.linalg.solve(gram, moments)[:, :, 0] @ x.T
    cases = (weights > 0).sum(axis=1)
    variance = (weights * residuals**2).sum(axis=1) / weights.sum(axis=1) * cases / np.maximum(cases - x.shape[1], 1)
    prior = identity * (np.arange(x.shape[1]) < drivers)
    return np.linalg.solve(gram + variance[:, None, None] * prior, moments)[:, :drivers, 0]


def _seasonal(history: History, rest: Array, memory: Array) -> Array:
    """Each season's level against the year's, from the mean change into it."""
    if history.seasons == 1:
        return np.zeros((len(memory), 1))
    into = (history.season[1:, None] == np.arange(history.seasons)) & (np.diff(history.times) == 1)[:, None]
    steps = _ratio(memory[:, 1:] * np.diff(rest) @ into, memory[:, 1:] @ into)
    levels = np.cumsum(steps - steps.mean(axis=1, keepdims=True), axis=1)
    return levels - levels.mean(axis=1, keepdims=True)


def _passing(history: History, rest: Array, origins: Index, memory: Array) -> Array:
    """The last value less its exponentially smoothed level.

    A random walk seen through noise has changes over k periods with variance k*lasting + 2*noise, so two
    values of k give the smoothing that suits it.
    """
    long = max(history.seasons, 2)
    one, many = (
        _ratio((memory[:, k:] * (rest[:, k:] - rest[:, :-k]) ** 2).sum(axis=1), memory[:, k:].sum(axis=1))
        for k in (1, long)
    )
    lasting = np.clip((many - one) / (long - 1), 0, one)
    noise = (one - lasting) / 2
    smoothing = np.minimum(_ratio(2 * noise, one + np.sqrt(lasting * (lasting + 4 * noise))), MOST_SMOOTHING)
    age = history.times[origins, None] - history.times
    weights = np.where(age >= 0, smoothing[:, None] ** np.abs(age), 0.0)
    return rest[np.arange(len(origins)), origins] - (weights * rest).sum(axis=1) / weights.sum(axis=1)


def _errors(history: History, found: Parameters, origins: Index, ahead: Index) -> Array:
    """Actual less forecast, by member, origin and observation; 0 up to the origin."""
    rest = history.y - found.slopes @ history.x.T - found.seasonal[:, :, history.season]
    start = rest[:, np.arange(len(origins)), origins] - found.passing
    damping = history.damping
    damped = damping * (1 - damping ** np.maximum(ahead, 0)) / (1 - damping)
    forecasts = start[:, :, None] + found.steady[:, :, None] * ahead + found.damped[:, :, None] * damped
    return np.where(ahead > 0, rest - forecasts, 0.0)


def _weights(errors: Array, ahead: Index, memory: Array, per_year: float) -> Array:
    """By member and origin: inverse to the errors known by then, and nearer to equal while those are few."""
    scored = (ahead > 0) & (ahead <= SCORED_YEARS * per_year)
    loss = (errors**2 * scored / np.maximum(ahead / per_year, 1)).sum(axis=1) @ memory.T
    years = (memory > 0) @ scored.any(axis=0).astype(float) / per_year
    weights = (_ratio(loss, loss.max(axis=0)) + 1e-30) ** (-years / (years + PRIOR_ORIGINS))
    return weights / weights.sum(axis=0)


def _spread(squares: Array, counts: Array, variance: float, horizons: int, per_year: float) -> Array:
    """The standard deviation of the error at each horizon. ``variance`` is that of one change in the sample.

    Each horizon pools its own errors with the horizon before, widened as a wrong trend would widen it: in
    proportion to the years ahead. Where past errors run out, that is all that is left.
    """
    shape = (np.arange(horizons) + per_year) ** 2.0
    widening = (shape / np.append(shape[0], shape[:-1])).tolist()
    variances: list[float] = []
    for wider, square, count in zip(widening, squares.tolist(), counts.tolist()):
        pooled = (square + PRIOR_ORIGINS * variance * wider) / (count + PRIOR_ORIGINS)
        variance = max(pooled, variance) if variances else pooled
        variances.append(variance)
    known = len(variances)
    return np.sqrt(np.append(variances, variance * shape[known:] / shape[known - 1]))


def _ratio(top: Array, bottom: Array) -> Array:
    """0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)
