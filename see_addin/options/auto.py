"""$AUTO: a weighted average of several forecasts, as one rule.

Every member gives a period's change in Y (in logs, if it can) as the drivers' changes times its slopes, plus terms
in the period alone. An average of such formulas is one more of them, and its path is the average of their paths.
"""

import numpy as np

from see_addin.expressions.evaluate import evaluate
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
#: Smaller terms, against Y's size, are rounding.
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
    seasons = " + seasonal changes" * (series.axis.seasons > 1)
    fit.equation = f"{to_text(change)} = {to_text(total(*drivers, trend))}{seasons}, an average of {len(members)}"
    # Up to Y's last value, as under simulate from, the trend is the sample's own.
    timed = call("IF", call(">", _TREND, series.origin + 1), trend, Coefficient(result.past_trend * series.unit))
    shock = Coefficient(0.0, shock=True)
    step = total(*drivers, timed, *_calendar(series, result.combined), shock)
    value = series.advance(spec.left, step)
    fit.rules, fit.fitted = [spec.rule(value)], evaluate(value, spec.frame)

    residuals = np.where(series.used, evaluate(minus(change, step), spec.frame), np.nan)
    spread = result.spread * series.unit
    fit.noise = [Noise([], np.zeros((0, 0)), shock, float(spread[0]), residuals, spread)]

    each = [*(Parameters(*values) for values in zip(*result.members)), result.combined]
    steps = [total(*_drivers(series, own), _trend(series, own), *_calendar(series, own)) for own in each]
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
    steady, damped = (Coefficient(float(value * series.unit)) for value in (own.steady, own.damped))
    fading = call("^", Coefficient(series.history.damping), minus(_TREND, series.origin + 1))
    parts: list[Node] = [steady] * bool(abs(own.steady) > NEGLIGIBLE)
    parts += [call("*", damped, fading)] * bool(abs(own.damped) > NEGLIGIBLE)
    return total(*parts) if parts else Coefficient(0.0)


def _calendar(series: Series, own: Parameters) -> list[Node]:
    """The seasons, and the passing part of Y's last value, which acts as that period's own dummy."""
    axis, origin = series.axis, series.origin
    months, letter = 12 // axis.seasons, "Q" if axis.seasons == 4 else "M"
    terms: list[tuple[float, Node]] = [
        (step, Calendar("season", f"dum.{letter}{season + 1}", season * months + 1, (season + 1) * months))
        for season, step in enumerate((own.seasonal - np.roll(own.seasonal, 1)).tolist())
    ]
    if series.used[origin]:
        terms.append((float(own.passing), difference(Calendar("span", f"dum.{axis.label(origin)}", origin, origin))))
    return [call("*", Coefficient(b * series.unit), node) for b, node in terms if abs(b) > NEGLIGIBLE]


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
