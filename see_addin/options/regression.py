"""Least squares and its relatives: trends, instruments and AR(1) errors."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.tree import Calendar
from see_addin.numerics.least_squares import CollinearError
from see_addin.numerics.regression import RHO_LIMIT, Errors, best_rho, regress
from see_addin.options import sample
from see_addin.options.base import MANY, Entry, Option
from see_addin.options.design import Design, Term, fixed_values, read_design, read_terms, refuse_empty_terms
from see_addin.options.diagnostics import diagnose
from see_addin.options.linear import linear_fit
from see_addin.options.reports import regression_reports
from see_addin.options.results import Fit
from see_addin.options.scales import SCALES
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count, listing


def least_squares(spec: Spec, first: Sequence[Term] = ()) -> Fit:
    design = read_design(spec, first, _instruments(spec))
    imposed = fixed_values(spec)
    free = np.array([term.entry not in imposed for term in design.terms])
    coef = np.array([imposed.get(term.entry, 0.0) if term.entry else 0.0 for term in design.terms])
    if spec.has("GS"):
        spec.axis("GS")
        design.used = design.used & np.append(False, design.used[:-1])
    rows = np.flatnonzero(design.used)
    estimated = [term for term, is_free in zip(design.terms, free) if is_free]
    _refuse_too_few(spec, design, len(estimated))
    x, y = design.x[:, free], design.y.values - design.x @ coef
    rho = None
    if spec.has("GS"):
        rho = best_rho(x[rows], y[rows], x[rows - 1], y[rows - 1])
        x, y = x - rho * np.roll(x, 1, axis=0), y - rho * np.roll(y, 1)
    errors = Errors(spec.has("ROBUST"), rows if spec.frame.axis else None, sample.clusters(spec, design.used))
    instruments = np.column_stack([term.values[rows] for term in design.instruments]) if spec.has("IV") else None
    if instruments is not None and instruments.shape[1] < len(estimated):
        raise SeeError(
            f"$IV has {count(instruments.shape[1], 'instrument')}, with the constant, "
            f"for {len(estimated)} coefficients.",
            "List all instruments, including the terms that are their own.",
        )
    try:
        result = regress(
            x[rows], y[rows], errors, None if design.weights is None else design.weights[rows], instruments
        )
    except CollinearError as error:
        refuse_empty_terms(spec, estimated, design.used)
        raise _collinear(spec, [estimated[column] for column in error.columns]) from None
    coef[free] = result.coef
    root = np.zeros((len(coef), result.root.shape[1]))
    y_all = design.y.values if rho is None else design.y.values - rho * np.roll(design.y.values, 1)
    # Of an exact fit's residuals, only rounding is left.
    exact = np.abs(result.residuals).max() <= 1e-14 * (np.abs(x[rows]) @ np.abs(result.coef) + np.abs(y[rows])).max()
    if not exact:
        root[free] = result.root
    fit = linear_fit(spec, design, coef, root, (result.rss / result.df) ** 0.5, rho)
    diagnose(spec, design, fit, result, y_all[rows], exact)
    if rho is not None:
        fit.stats["rho"] = rho
        if abs(rho) > RHO_LIMIT - 1e-6:
            spec.warn(f"Rho for {spec.row.y.text} is at its limit, {rho:.3f}.", "Model the change, with dif., instead.")
    fit.reports.append(partial(regression_reports, spec, design, fit, result))
    return fit


def trend_line(spec: Spec) -> Fit:
    spec.axis("TL")
    trend = Calendar("trend", "TREND")
    return least_squares(
        spec, [Term("TREND", trend, evaluate(trend, spec.frame), Entry("TREND", spec.row.option.cell))]
    )


def _instruments(spec: Spec) -> list[Term]:
    by_header = {entry.header.casefold(): entry for entry in spec.row.x}
    entries = [
        by_header.get(text.casefold()) or Entry(text, spec.row.option.cell) for text in spec.arguments.get("IV", ())
    ]
    return read_terms(spec, [(entry, spec.parse(entry.text, entry.cell)) for entry in entries])


def _refuse_too_few(spec: Spec, design: Design, coefficients: int) -> None:
    cases = int(design.used.sum())
    n = cases if design.weights is None else design.weights[design.used].sum()
    if n <= coefficients + spec.has("GS") or cases < coefficients:
        span = f" ({sample.describe(spec, design.used)})" if spec.frame.axis and cases else ""
        raise SeeError(
            f"There are too few observations: {min(n, cases):g}{span} for {count(coefficients, 'coefficient')}.",
            "Add history, widen the sample, or drop terms.",
            spec.row.y.cell,
        )


def _collinear(spec: Spec, terms: list[Term]) -> SeeError:
    names = listing([term.name if term.entry else "the constant" for term in terms], most=20)
    cell = terms[-1].entry.cell if terms[-1].entry else None
    if spec.has("IV"):
        return SeeError(
            f"{names} are collinear, or the instruments cannot tell them apart.",
            "Drop a term, or add instruments.",
            cell,
        )
    return SeeError(
        f"{names} are collinear: in the sample, one follows exactly from the rest.", "Drop one of them.", cell
    )


_MODIFIERS = (*sample.SAMPLING, *SCALES, "NC", "CA", "GS", "IV", "FIX", "EXPECT", "ROBUST", "CLUSTER", "WEIGHT")

OPTIONS = [
    Option(
        "LS",
        "$LS",
        "Least squares with a constant. A blank cell means this.",
        estimate=least_squares,
        accepts=_MODIFIERS,
    ),
    Option(
        "TL",
        "$TL",
        "Trend line: least squares of Y on TREND, and on any X.",
        estimate=trend_line,
        accepts=(*_MODIFIERS, "LS"),
    ),
    Option(
        "GS",
        "$GS",
        "AR(1) errors, with rho found by search. Forecasts carry the last residual, decaying by rho.",
        excludes=("IV", "WEIGHT"),
    ),
    Option("IV", "$IV(G, T, lag1.K)", "Two-stage least squares. List all instruments but the constant.", (1, MANY)),
    Option("ROBUST", "$ROBUST", "Robust standard errors: HC1 for cases, Newey-West over time."),
    Option("CLUSTER", "$CLUSTER(id)", "Standard errors that allow for correlation within each id.", (1, 1)),
]
