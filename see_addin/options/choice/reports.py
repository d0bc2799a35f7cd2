"""The tables that see.estimates shows for every choice model."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from see_addin.cells import Value
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.inference import Effects, hits, normal_p, willingness_to_pay
from see_addin.numerics.regression import correlations, newey_west_lags
from see_addin.options.base import Entry
from see_addin.options.choice.fitting import Fitted, one_named
from see_addin.options.reports import MOST_CORRELATED_TERMS
from see_addin.options.results import Fit, Plot, Report
from see_addin.problems import SeeError

Z_95 = 1.959963984540054
#: Tables with a row and a column for each outcome stop at this many.
MOST_OUTCOMES = 30

#: Key: header and number format.
_STATISTICS = {
    "n": ("Observations", "#,##0"),
    "loglik": ("Log-likelihood", "#,##0.0000"),
    "loglik_null": ("Constants only", "#,##0.0000"),
    "pseudo_r2": ("McFadden's R²", "0.0000"),
    "aic": ("AIC", "#,##0.00"),
    "bic": ("BIC", "#,##0.00"),
    "accuracy": ("Predicted right", "0.0%"),
    "share_rmse": ("RMSE of shares", "0.0000"),
}


def dummy_groups(entries: Sequence[Entry | None], is_dummy: Sequence[bool]) -> dict[int, list[int]]:
    """For each 0/1 term, the terms that come from the same X cell: the levels of its category."""
    return {
        term: [other for other, theirs in enumerate(entries) if theirs == entry]
        for term, entry in enumerate(entries)
        if entry and is_dummy[term]
    }


def is_dummy(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def tested(value: float, error: float, against: float = 0.0) -> list[Value]:
    """The value, its error, z, the p-value and its stars."""
    if not error > 0:
        return [value, None, None, None, None]
    p = normal_p(z := (value - against) / error)
    return [value, error, z, p, "*" * ((p < 0.1) + (p < 0.05) + (p < 0.01)) or None]


def add_common_reports(fitted: Fitted, fit: Fit, weights: Floats, odds: bool) -> None:
    """``fit`` has its classes; ``weights`` are the sample's. ``odds`` says that exp(b) is an odds ratio."""
    assert fit.classes
    observed, probabilities = fit.classes.observed[:, fit.used], fit.classes.probabilities[:, fit.used]
    fit.reports.append(lambda: [_coefficients(fitted, fit, odds), *_statistics(fitted, fit)])
    if fitted.shares:
        rmse = math.sqrt(np.average(((observed - probabilities) ** 2).mean(axis=0), weights=weights))
        fit.stats["share_rmse"] = rmse
        fit.remarks.append(f"Fitted shares miss by {100 * rmse:.2f} points (RMSE).")
    else:
        table = hits(observed, probabilities, weights)
        fit.stats["accuracy"] = float(np.trace(table) / table.sum())
        fit.reports.append(partial(_hits, fit.classes.labels, table, probabilities @ weights))
    if fitted.spec.frame.axis:
        fit.reports.append(partial(_paths, fitted, fit))
    if fitted.spec.has("WTP"):
        _add_willingness_to_pay(fitted, fit)


def _coefficients(fitted: Fitted, fit: Fit, odds: bool) -> Report:
    rows = []
    for at, name, value, error in zip(fitted.order, fit.terms, fit.coef.tolist(), fit.se.tolist()):
        ratio = math.exp(value) if fitted.parameters[at].kind in ("const", "slope") and value < 700 else None
        rows.append([name, *tested(value, error), value - Z_95 * error, value + Z_95 * error, *[ratio] * odds])
    headers = ["Term", "Coefficient", "Std error", "z", "p-value", "Significance", "95% from", "95% to"]
    note = f"*** p < 0.01, ** p < 0.05, * p < 0.1. {_errors_note(fitted, fit)}"
    return Report("Coefficients", headers + ["Odds ratio"] * odds, rows, ["", "", "0.00", "0.0000", ""], note)


def _errors_note(fitted: Fitted, fit: Fit) -> str:
    spec, errors = fitted.spec, fitted.errors
    if errors.clusters is not None:
        return f"Errors are clustered by {spec.arguments['CLUSTER'][0]}."
    if errors.periods is not None:
        return f"Errors are Newey-West, with {newey_west_lags(len(errors.periods))} lags."
    if errors.robust:
        return "Errors are robust" + ", as always for shares" * fitted.shares + "."
    return "Errors come from the Hessian."


def _statistics(fitted: Fitted, fit: Fit) -> list[Report]:
    headers, formats, values = zip(*((*look, fit.stats[key]) for key, look in _STATISTICS.items() if key in fit.stats))
    note = "For shares this is a quasi-likelihood, whose R² is low even where the fit is close." * fitted.shares
    against = "equal chances" if fitted.spec.has("NC") else "constants only"
    tests = {f"Likelihood ratio, {against}": fitted.likelihood_ratio, "Wald, all slopes zero": fitted.wald}
    rows: list[list[Value]] = [[name, test.statistic, test.df, test.p] for name, test in tests.items() if test]
    tested_whole = Report("Tests", ["", "χ²", "Degrees of freedom", "p-value"], rows, ["#,##0.00", "0", "0.0000"])
    return [Report("Statistics", ["", *headers], [["Value", *values]], formats, note), *[tested_whole] * bool(rows)]


def _hits(labels: Sequence[str], table: Floats, expected: Floats) -> list[Report]:
    totals = table.sum(axis=1)
    shares = [
        [label, total / totals.sum(), mean / totals.sum()] for label, total, mean in zip(labels, totals, expected)
    ]
    reports = [
        Report("Shares", ["Outcome", "Actual", "Predicted"], shares, ["0.0%"], "Predicted is the mean probability.")
    ]
    if len(labels) > MOST_OUTCOMES:
        return reports
    rows = [
        [label, *row.tolist(), row[at] / (row.sum() or math.nan)] for at, (label, row) in enumerate(zip(labels, table))
    ]
    headers, formats = ["Actual ↓, likeliest →", *labels, "Right"], [*["#,##0"] * len(labels), "0.0%"]
    return [Report("Hits and misses", headers, rows, formats), *reports]


def _paths(fitted: Fitted, fit: Fit) -> list[Report]:
    axis, classes = fitted.spec.frame.axis, fit.classes
    assert axis and classes and fit.used is not None
    periods = np.flatnonzero(fit.used).tolist()
    named = {fitted.spec.row.y.text: 1} if fit.fitted is not None else dict(zip(classes.labels, range(MOST_OUTCOMES)))
    rows = [
        [f"{name}, {kind}", *values[at, periods].tolist()]
        for name, at in named.items()
        for kind, values in (("actual", classes.observed), ("fitted", classes.probabilities))
    ]
    headers = ["Period", *(axis.headers[period] for period in periods)]
    return [Report("Actual and fitted shares", headers, rows, ["0.0%"], plot=Plot(y_title="Share"))]


def _add_willingness_to_pay(fitted: Fitted, fit: Fit) -> None:
    spec, estimate, parameters = fitted.spec, fitted.estimate, fitted.parameters
    cost = one_named(spec, parameters, spec.arguments["WTP"][0], "WTP")
    name = parameters[cost].name
    if parameters[cost].kind != "slope" or not estimate.coef[cost]:
        raise SeeError(f"$WTP needs a cost term whose coefficient is not zero, and {name} is none.")
    if not estimate.coef[cost] < -Z_95 * np.nan_to_num(estimate.se[cost]):
        spec.warn(f"The coefficient of {name} is not clearly negative, so willingness to pay means little.")
    terms = [at for at in fitted.positions("const", "slope") if at != cost]
    names, (values, errors) = [parameters[at].name for at in terms], willingness_to_pay(estimate, terms, cost)
    fit.extra["willingness_to_pay"] = dict(zip(names, values.tolist()))
    rows = [[term, b, se, b - Z_95 * se, b + Z_95 * se] for term, b, se in zip(names, values.tolist(), errors.tolist())]
    note = f"For one more unit of the term, in units of {name}; negative where people would pay to have less."
    note += " These are ratios of mean coefficients." * bool(fitted.positions("sd"))
    headers = ["Term", "Willingness to pay", "Std error", "95% from", "95% to"]
    fit.reports.append(lambda: [Report("Willingness to pay", headers, rows, note=note)])


def effects_report(title: str, names: Sequence[str], at_means: Effects, average: Effects, note: str) -> list[Report]:
    """A row for each name; the arrays have a value for each, in order."""
    columns = zip(names, *(array.ravel().tolist() for array in (*at_means, *average)))
    rows = [[name, first, first_error, *tested(mean, error)] for name, first, first_error, mean, error in columns]
    headers = ["Term", "At the means", "Std error", "Averaged", "Std error", "z", "p-value", "Significance"]
    return [Report(title, headers, rows, ["", "", "", "", "0.00", "0.0000"], note)] if rows else []


def descriptive_report(columns: Mapping[str, tuple[Floats, Floats]]) -> list[Report]:
    """Each name's values and their weights."""
    rows: list[list[Value]] = []
    for name, (values, weights) in columns.items():
        if (n := float(weights.sum())) > 0:
            mean = float(values @ weights) / n
            sd = math.sqrt((values - mean) ** 2 @ weights / (n - 1)) if n > 1 else None
            rows.append([name, n, mean, sd, float(values.min()), float(values.max())])
    headers = ["Term", "Observations", "Mean", "Std deviation", "Minimum", "Maximum"]
    return [Report("Descriptive statistics", headers, rows, ["#,##0", ""])] if rows else []


def correlations_report(names: Sequence[str], values: Floats, weights: Floats, note: str = "") -> list[Report]:
    """``values`` is names × observations."""
    if not 1 < len(names) <= MOST_CORRELATED_TERMS:
        return []
    matrix = correlations(list(np.asarray(values, float)), np.arange(len(weights)), np.asarray(weights, float))
    return [
        Report("Correlations", ["", *names], [[n, *row] for n, row in zip(names, matrix.tolist())], ["0.000"], note)
    ]
