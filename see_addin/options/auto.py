"""$AUTO: a weighted average of several forecasts, as one rule.

Every member gives a period's change in Y (in logs, if it can) as the drivers' changes times its slopes, plus terms
in the period alone. An average of such formulas is one more of them, and its path is the average of their paths.
"""

import numpy as np

from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.render import to_text
from see_addin.expressions.tree import Calendar, Coefficient, Node, call, difference, minus, total
from see_addin.numerics.averaging import WITH_DRIVERS, WITHOUT_DRIVERS, Member, Parameters, average
from see_addin.options import sample
from see_addin.options.auto_reports import Members
from see_addin.options.auto_series import Series, read_series, too_few
from see_addin.options.base import Option
from see_addin.options.diagnostics import check_terms
from see_addin.options.results import Fit, Noise
from see_addin.options.spec import Spec
from see_addin.problems import listing

_TREND = Calendar("trend", "TREND")
#: Smaller estimates, against Y's size, are rounding.
NEGLIGIBLE = 1e-12
#: Growth above this a year is a take-off, whose end no member can see.
STEEP_GROWTH = 0.25


def auto(spec: Spec) -> Fit:
    series = read_series(spec)
    fit = Fit(sample=sample.describe(spec, series.used), used=series.used, observed=series.observed)
    members = _members(spec, series, fit)
    result = average(series.history, members, series.axis.size)

    fit.terms = [driver.name for driver in series.drivers]
    fit.coef = np.array(series.slopes(result.combined))
    fit.se = np.full(len(fit.coef), np.nan)
    fit.stats["n"] = float(series.used.sum())
    check_terms(spec, fit, [driver.entry for driver in series.drivers])
    fit.remarks.append("An average has no R², t or DW; see.estimates has its past errors.")

    drivers, trend = _drivers(series, result.combined), _trend(series, result.combined)
    change = spec.left if series.is_change else difference(call("LN", spec.left) if series.logged else spec.left)
    seasons, passing = _seasons(series, result.combined), _passing(series, result.combined)
    right = to_text(total(*drivers, trend, *passing)) + " + seasonal changes" * bool(seasons)
    fit.equation = f"{to_text(change)} = {right}, the average of {len(members)} members"
    # Up to Y's last value, as under simulate from, the trend is the sample's own.
    timed = call("IF", call(">", _TREND, series.origin + 1), trend, Coefficient(result.past_trend * series.unit))
    shock = Coefficient(0.0, shock=True)
    step = total(*drivers, timed, *seasons, *passing, shock)
    value = series.advance(spec.left, step)
    fit.rules, fit.fitted = [spec.rule(value)], evaluate(value, spec.frame)

    residuals = np.where(series.used, evaluate(minus(change, step), spec.frame), np.nan)
    spread = result.spread * series.unit
    fit.noise = [Noise([], np.zeros((0, 0)), shock, float(spread[0]), residuals, spread)]

    each = [*(Parameters(*values) for values in zip(*result.members)), result.combined]
    steps = [
        total(*_drivers(series, own), _trend(series, own), *_seasons(series, own), *_passing(series, own))
        for own in each
    ]
    shown = Members(spec, series, fit, members, result, each, steps)
    fit.reviews.append(shown.project)
    fit.reports.append(shown.reports)
    _warn_if_steep(spec, series)
    return fit


def _members(spec: Spec, series: Series, fit: Fit) -> list[Member]:
    """Those that the sample can carry. The first needs least, of those that answer to every X."""
    history = series.history
    wanted = WITHOUT_DRIVERS if history.dummies.all() else WITH_DRIVERS
    members = [member for member in wanted if history.supports(member)]
    if len(members) < 2 or not history.supports(wanted[0]):
        raise too_few(spec, series.used)
    if dropped := [member.name for member in wanted if member not in members]:
        fit.remarks.append(f"Too few observations for the member {listing(dropped)}.")
    if series.left_out:
        fit.remarks.append(f"Left out {listing(series.left_out)}: $AUTO has its own lag, trend and seasons.")
    if not series.in_logs and not series.is_change:
        fit.remarks.append("Y has zeros or negative values, so nothing is in logs.")
    return members


def _drivers(series: Series, own: Parameters) -> list[Node]:
    return [call("*", Coefficient(b), driver.step) for b, driver in zip(series.slopes(own), series.drivers)]


def _trend(series: Series, own: Parameters) -> Node:
    fading = call("^", Coefficient(series.history.damping), minus(_TREND, series.origin + 1))
    parts = [*_term(series, own.steady), *_term(series, own.damped, fading)]
    return total(*parts) if parts else Coefficient(0.0)


def _seasons(series: Series, own: Parameters) -> list[Node]:
    seasons = series.axis.seasons
    months, letter = 12 // seasons, "Q" if seasons == 4 else "M"
    dummies = [Calendar("season", f"dum.{letter}{n + 1}", n * months + 1, (n + 1) * months) for n in range(seasons)]
    steps = own.seasonal - np.roll(own.seasonal, 1)
    return [term for step, dummy in zip(steps, dummies) for term in _term(series, step, dummy)]


def _passing(series: Series, own: Parameters) -> list[Node]:
    """The part of Y's last value that will not last acts as that period's own dummy."""
    origin = series.origin
    dummy = Calendar("span", f"dum.{series.axis.label(origin)}", origin, origin)
    return _term(series, own.passing, difference(dummy)) if series.used[origin] else []


def _term(series: Series, estimate: Array, node: Node | None = None) -> list[Node]:
    """The estimate in the data's units, times the node; or nothing, if it is mere rounding."""
    coefficient = Coefficient(float(estimate) * series.unit)
    return [coefficient if node is None else call("*", coefficient, node)] if abs(estimate) > NEGLIGIBLE else []


def _warn_if_steep(spec: Spec, series: Series) -> None:
    history = series.history
    recent = history.times[history.pairs[0]] > history.times[-1] - 5 * history.per_year
    growth = np.expm1(history.changes(history.y)[recent].sum() / history.spans[recent].sum() * history.per_year)
    if series.logged and growth > STEEP_GROWTH:
        spec.warn(
            f"{spec.row.y.text} has lately grown by {growth:.0%} a year, and $AUTO carries much of that forward.",
            "For a take-off that has a ceiling, use $LT, or type a path with $IP.",
        )


OPTIONS = [
    Option(
        "AUTO",
        "$AUTO",
        "An average of several forecasts of Y from the drivers in X, weighted by their past errors. It finds its "
        "own logs, trend and seasons.",
        estimate=auto,
        accepts=(*sample.SAMPLING, "FIX", "EXPECT"),
    ),
]
