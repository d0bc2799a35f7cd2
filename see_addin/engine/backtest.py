"""The backtest: the model re-estimated without its last periods, and its forecasts of them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from see_addin.engine.equations import Equation
from see_addin.engine.estimation import Estimation
from see_addin.engine.history import sound_column
from see_addin.engine.refitting import refit
from see_addin.engine.solver import Solver
from see_addin.engine.system import System
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import variables
from see_addin.options.results import Rule
from see_addin.periods import Axis
from see_addin.problems import Problems, SeeError, count, listing

#: The shortest history that may be left to estimate on.
FEWEST_PERIODS = 3


class Errors(NamedTuple):
    """Shares of the actual value are NaN if one of those is zero."""

    mape: float
    rmse: float
    last: float  # forecast less actual in the last period, as a share of it

    @classmethod
    def of(cls, forecast: Array, actual: Array) -> "Errors":
        scored = ~np.isnan(actual)
        misses, actual = (forecast - actual)[scored], actual[scored]
        if not len(actual):
            return cls(np.nan, np.nan, np.nan)
        shares = misses / np.where(actual, np.abs(actual), np.nan)
        return cls(float(np.abs(shares).mean()), float(np.sqrt((misses**2).mean())), float(shares[-1]))

    @property
    def size(self) -> float:
        """What forecasts of one variable are ranked by."""
        return self.rmse if np.isnan(self.mape) else self.mape


class Score(NamedTuple):
    """The arrays cover the held-out periods."""

    key: str
    name: str
    actual: Array
    forecast: Array
    trend: Array
    errors: Errors
    trend_errors: Errors


class Rival(NamedTuple):
    """One of the rows for a variable. ``rank`` is None if it gave no forecast."""

    name: str
    equation: Equation
    errors: Errors
    rank: int | None


@dataclass
class Backtest:
    periods: range
    scores: list[Score] = field(default_factory=list)
    rivals: list[Rival] = field(default_factory=list)
    drivers: list[str] = field(default_factory=list)  # the modelled variables that kept their actual values


def held_out(estimation: Estimation) -> range:
    """The periods that the backtest setting asks for."""
    settings, last = estimation.model.settings, estimation.last_actual or 0
    periods = settings.whole_number("backtest", 100_000)
    if periods > (most := max(last + 1 - FEWEST_PERIODS, 0)):
        raise SeeError(
            f"backtest leaves out {count(periods, 'period')}, and history has {last + 1:,}.",
            f"Type how many of the last periods to leave out: {most:,} at most.",
            settings.cell("backtest"),
        )
    return range(last + 1 - periods, last + 1)


def backtest(estimation: Estimation, base: System, periods: range, problems: Problems) -> Backtest:
    own = [e for e in estimation.equations if e.table is estimation.model.data and e.fit and not e.has("HIST")]
    drivers = _drivers([equation for equation in own if equation.forecasts], base)
    contested = {target.key for equation in own if equation.has("TRY") for target in equation.targets}
    tested = [e for e in own if any(target.key in contested or target.key not in drivers for target in e.targets)]
    refitted = refit(estimation, tested, periods, problems)
    rules = {rule.variable.key: rule for e, found in zip(tested, refitted) if e.forecasts for rule in found}
    rules = {key: rule for key, rule in rules.items() if key not in drivers}
    estimated = {t.key for e in tested if e.forecasts and e.kind != "identity" for t in e.targets} & rules.keys()
    trial = _Trial(estimation, base, periods)
    result = Backtest(periods, drivers=[name for key, name in base.names.items() if key in drivers])
    reached = set(replace(base, rules=rules).downstream(estimated))
    forecasts = trial.forecast({key: rule for key, rule in rules.items() if key in reached})
    lost = []
    for key, forecast in forecasts.items():
        history = trial.actual(key)
        actual, trend = history[periods], plain_trend(history, periods, base.axis)
        if (np.isnan(forecast) & ~np.isnan(actual)).any():
            lost.append(base.names[key])
        elif not np.isnan(actual).all():
            errors = Errors.of(forecast, actual), Errors.of(trend, actual)
            result.scores.append(Score(key, base.names[key], actual, forecast, trend, *errors))
    for key in (key for key in base.names if key in contested):
        rows = [(e, found) for e, found in zip(tested, refitted) if any(target.key == key for target in e.targets)]
        result.rivals += _ranked(key, rows, rules, trial)
    cell = estimation.model.settings.cell("backtest")
    if lost:
        cause = f"The backtest has no forecast of {listing(lost)} for some of {base.axis.describe(periods)}."
        problems.warn(cause, "Look for a driver with no actual value there, or leave out fewer periods.", cell)
    elif not result.scores and not result.rivals:
        problems.warn("The backtest has nothing to test: no estimated forecast has actuals in its periods.", cell=cell)
    return result


def _drivers(equations: list[Equation], base: System) -> set[str]:
    """The variables whose rows merely carry an assumption forward, for other rows to use."""
    inputs = {key: {leaf.key for leaf in leaves} - {key} for key, leaves in base.reads.items()}
    read = set().union(*inputs.values())
    regressions = [equation for equation in equations if equation.kind == "regression"]
    explaining = base.upstream(set().union(*(inputs.get(t.key, ()) for e in regressions for t in e.targets)))
    drivers = set()
    for equation in equations:
        assert equation.fit and equation.spec
        for rule in equation.fit.rules:
            key = rule.variable.key
            if equation.kind == "extension":
                # ELEC/GDP $TG is a forecast from GDP, unless it serves a regression as GDP/POP $TG would.
                drives = key in (explaining if inputs[key] else read) or rule.fills_gaps
            elif equation.kind == "identity":
                drives = not inputs[key]
            else:
                alone = len(equation.targets) == 1 and not inputs[key]
                drives = alone and key in explaining and not any(map(variables, equation.spec.right))
            if drives:
                drivers.add(key)
    # Nor is GEN/ELEC $HOLD a driver if ELEC is forecast: GEN's actuals would give ELEC's away.
    estimated = {target.key for e in equations if e.kind != "identity" for target in e.targets} - drivers
    return drivers - set(base.downstream(estimated))


@dataclass
class _Trial:
    estimation: Estimation
    base: System
    periods: range

    def actual(self, key: str) -> Array:
        base = self.base
        return base.known[base.index[key]] if key in base.index else sound_column(self.estimation.history, key)

    def forecast(self, tested: dict[str, Rule], wanted: str | None = None) -> dict[str, Array]:
        """These rules take over before the held-out periods. Others only fill the blanks among the actuals."""
        system = replace(self.base, rules=self.base.rules | tested, static=False)
        keys = system.upstream({wanted} if wanted else set(tested))
        names = {key: self.base.names.get(key, key) for key in sorted(keys)}
        known = np.array([self.actual(key) for key in names]).reshape(len(names), system.axis.size)
        computed, periods = np.zeros(known.shape, bool), np.arange(system.axis.size)
        for row, key in enumerate(names):
            if key in tested:
                known[row, self.periods.start :] = np.nan
            if key in system.rules:
                has = np.flatnonzero(~np.isnan(known[row]))
                start = self.periods.start if not len(has) else has[-1 if key in tested else 0]
                computed[row] = np.isnan(known[row]) & (periods >= start) & (periods < self.periods.stop)
        rules = {key: rule for key, rule in system.rules.items() if key in keys}
        projection = Solver(replace(system, names=names, rules=rules, known=known, computed=computed)).project()
        return {key: projection.column(key)[self.periods] for key in tested if key in keys}


def _ranked(key: str, rows: list[tuple[Equation, list[Rule]]], rules: dict[str, Rule], trial: _Trial) -> list[Rival]:
    """Each row in turn stands in the model, and all are scored on the periods that all of them forecast."""
    actual = trial.actual(key)[trial.periods]
    paths = [
        trial.forecast(rules | {rule.variable.key: rule for rule in own}, key)[key] if own else actual * np.nan
        for _, own in rows
    ]
    usable = [not np.isnan(path + actual).all() for path in paths]
    common = actual + 0 * sum((path for path, use in zip(paths, usable) if use), np.zeros(len(actual)))
    errors = [Errors.of(path, common) for path in paths]
    rivals = [
        Rival(
            trial.base.names[key],
            equation,
            own,
            None if np.isnan(own.size) else 1 + sum(o.size < own.size for o in errors),
        )
        for (equation, _), own in zip(rows, errors)
    ]
    return sorted(rivals, key=lambda rival: rival.rank or len(rivals) + 1)


def plain_trend(values: Array, periods: range, axis: Axis) -> Array:
    """Growth from the last value at the past compound rate, season by season; a straight line if there is none."""
    past = np.flatnonzero(~np.isnan(values[: periods.start]))
    if not len(past):
        return np.full(len(periods), np.nan)
    last, seasons = past[-1], axis.seasons
    first = past[(last - past) % seasons == 0][0]
    ahead = np.array(periods)
    starts = last - (last - ahead) % seasons
    begun, spans = np.where(starts >= 0, values[starts], np.nan), (ahead - starts) / max(last - first, 1)
    if values[past].min() > 0 or values[past].max() < 0:
        return begun * (values[last] / values[first]) ** spans
    return begun + (values[last] - values[first]) * spans
