"""$LASSO, $RIDGE and $ENET."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from see_addin.expressions.evaluate import Mask
from see_addin.expressions.functions import Array
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.failures import NotConverged
from see_addin.numerics.learning.elastic_net import ElasticNet
from see_addin.numerics.learning.folds import Fold
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.regression import serial_correlation
from see_addin.options.design import Design, Term, fixed_values, read_design
from see_addin.options.diagnostics import check_terms, correlate
from see_addin.options.learning.splitting import Cases, inner_folds
from see_addin.options.linear import linear_fit
from see_addin.options.regression import least_squares
from see_addin.options.reports import fitted_report
from see_addin.options.results import Fit, Plot, Report
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count, listing

MIX = {"LASSO": 1.0, "RIDGE": 0.0, "ENET": 0.5}
#: Of the grid, the charts show every so-manyth λ, and the chosen one.
_EVERY = 4
_MOST_LINES = 8


def read_penalty(spec: Spec) -> tuple[float | None, float]:
    """λ, if it is given, and m."""
    code = spec.method.code
    typed = spec.arguments[code]
    penalty = spec.number(typed[0], code) if typed and typed[0].casefold() != "cv" else None
    mix = spec.number(typed[1], code) if typed[1:] else MIX[code]
    if penalty is not None and penalty < 0:
        raise SeeError(f"The λ of ${code} cannot be negative.", "Leave it out to have it chosen by cross-validation.")
    if not 0 <= mix <= 1:
        raise SeeError(f"The second number of ${code} is the lasso's share of the penalty, from 0 to 1.")
    if not spec.row.x:
        raise SeeError(f"${code} has no X to choose from.", "Type the candidates under X1, X2 and so on.")
    return penalty, mix


@dataclass
class Shrinkage:
    """A penalised fit of terms that start with the constant. Those that $FIX names are not ``free``."""

    spec: Spec
    terms: Sequence[Term]
    free: Mask
    coef: Array
    net: ElasticNet
    penalty: float
    standardised: Floats  # the free terms' coefficients
    grid: Floats
    losses: Floats | None  # folds × grid, if λ was chosen

    @classmethod
    def of(cls, spec: Spec, kind: type[ElasticNet], design: Design, cases: Cases, exact: Array | None) -> "Shrinkage":
        """``exact`` has the coefficients without a penalty, if λ is 0."""
        (penalty, mix), imposed, terms = read_penalty(spec), fixed_values(spec), design.terms
        free = np.array([term.entry is not None and term.entry not in imposed for term in terms])
        coef = np.array([imposed.get(term.entry, 0.0) if term.entry else 0.0 for term in terms])
        x = design.x[design.used]
        net = kind(x[:, free], design.y.values[design.used], cases.truth.weights, x @ coef, mix)
        try:
            grid, losses = net.grid(), None
        except NotConverged:  # not even the constant alone has an estimate
            cause = f"${spec.method.code} does not converge for {spec.row.y.text}."
            raise SeeError(cause, "Check that the values of $FIX suit the terms' units.") from None
        if exact is not None:
            return cls(spec, terms, free, exact, net, 0.0, exact[free] * net.spread, grid, None)
        try:
            if penalty is None:
                grid, losses = net.cross_validate(_folds(spec, cases))
                penalty = float(grid[losses.mean(axis=0).argmin()])
            last = net.path(np.append(grid[grid > penalty][::_EVERY], penalty))[-1:]
        except NotConverged:
            raise SeeError(
                f"${spec.method.code} does not converge for {spec.row.y.text}.",
                f"Give a larger λ, as in ${spec.method.code}({grid[len(grid) // 2]:.2g}), or drop terms.",
            ) from None
        solution = net.in_units(last)[0]
        coef[0], coef[free] = solution[0], solution[1:]
        return cls(spec, terms, free, coef + 0.0, net, penalty, last[0, 1:], grid, losses)

    def describe(self, fit: Fit, shown: dict[str, float]) -> None:
        """Add λ, the terms kept and dropped, and the tables, with these statistics among them."""
        names = np.array(fit.terms[1:])
        kept, dropped = names[self.coef[1:] != 0].tolist(), names[self.coef[1:] == 0].tolist()
        fit.stats["lambda"] = self.penalty
        fit.extra |= {"lambda": self.penalty, "mix": self.net.mix, "kept": kept, "dropped": dropped}
        chosen = ", by cross-validation," * (self.losses is not None)
        outcome = f"drops {listing(dropped)}" if dropped else "keeps every term"
        fit.remarks.append(
            f"λ {self.penalty:.4g}{chosen} {outcome if kept else 'drops every term'}. "
            "Shrunken coefficients have no t or F."
        )
        check_terms(self.spec, fit, [term.entry for term in self.terms])
        fit.reports.append(partial(self._reports, {"λ": self.penalty, "Terms kept": len(kept), **shown}))

    def _reports(self, shown: dict[str, float]) -> list[Report]:
        standardised = np.full(len(self.coef), np.nan)
        standardised[self.free] = self.standardised
        states = np.where(self.free, np.where(self.coef != 0, "kept", "dropped"), "imposed")
        states[np.flatnonzero(self.free)[np.isinf(self.net.spread)]], states[0] = "no spread", "free"
        rows = zip((term.name for term in self.terms), self.coef.tolist(), standardised.tolist(), states.tolist())
        note = "Standardised: the effect of one standard deviation of the term, in the estimated scale."
        formats = ["#,##0" if name in ("n", "Terms kept") else "" for name in shown]
        return [
            Report("Coefficients", ["Term", "Coefficient", "Standardised", "State"], list(rows), note=note),
            Report("Penalty", ["", *shown], [["Value", *shown.values()]], formats),
            *self._charts(),
        ]

    def _charts(self) -> list[Report]:
        grid = self.grid
        places = np.flatnonzero((np.arange(len(grid)) % _EVERY == 0) | (grid == self.penalty))
        try:
            path = self.net.path(grid[places])[:, 1:].T
        except NotConverged:  # at some λ other than the row's own
            return []
        headers = ["log10 λ", *np.log10(grid[places]).round(3).tolist()]
        names = [term.name for term, free in zip(self.terms, self.free) if free]
        largest = np.sort(np.lexsort((-np.abs(path).sum(axis=1), -np.abs(self.standardised)))[:_MOST_LINES])
        note = f"This row has log10 λ = {np.log10(self.penalty):.2f}." if self.penalty else ""
        lines = [[names[term], *path[term].tolist()] for term in largest]
        cut = f" The {_MOST_LINES} largest terms are shown." * (len(names) > _MOST_LINES)
        form = "#,##0.000" if 0.1 < np.abs(path).max(initial=0) < 1e9 else "0.00E+00"
        plot = Plot("scatter", "log10 λ", "Standardised coefficient")
        reports = [Report("Coefficient path", headers, lines, [form], (note + cut).strip(), plot)] * bool(lines)
        if self.losses is not None:
            losses = self.losses[:, places]
            mean, error = losses.mean(axis=0), losses.std(axis=0) / max(len(losses) - 1, 1) ** 0.5
            lines = [[name, *values.tolist()] for name, values in (("Mean over folds", mean), *_band(mean, error))]
            note += " The lowest point chose λ, so it flatters the model: $CV gives an honest score."
            plot = Plot("scatter", "log10 λ", self.net.loss_name)
            reports.append(Report("Cross-validation curve", headers, lines, note=note, plot=plot))
        return reports


def _band(mean: Floats, error: Floats) -> list[tuple[str, Floats]]:
    return [("Plus one standard error", mean + error), ("Less one standard error", mean - error)]


def _folds(spec: Spec, cases: Cases) -> list[Fold]:
    folds = inner_folds(spec, cases)
    if not folds:
        raise SeeError(
            f"There are too few observations, {cases.size}, to choose λ by cross-validation.",
            f"Add data, or give λ, as in ${spec.method.code}(0.1).",
        )
    return folds


def penalised_regression(spec: Spec) -> Fit:
    penalty, _ = read_penalty(spec)
    if spec.has("ORDER"):
        raise SeeError("$ORDER orders the labels of a choice.", f"Add $LOGIT to ${spec.method.code}, or remove it.")
    design = read_design(spec)
    used = design.used
    y, weights = design.y.values[used], np.ones(used.sum()) if design.weights is None else design.weights[used]
    if len(y) < 2:
        raise SeeError(f"There are too few observations: {count(len(y), 'value')} of Y.", "Widen the sample.")
    cases = Cases.of(Truth(y[None], weights), used)
    found = Shrinkage.of(spec, ElasticNet, design, cases, least_squares(spec).coef if penalty == 0 else None)
    residuals = y - design.x[used] @ found.coef
    n, rss = float(weights.sum()), float(weights @ residuals**2)
    df = n - found.net.parameters(found.standardised, found.penalty)
    sd = (rss / max(df, 1)) ** 0.5
    fit = linear_fit(spec, design, found.coef, sd=sd)
    fit.stats.update(n=n, rss=rss, df=round(df, 9), sd=sd)
    if (y != y[0]).any():
        fit.stats["r2"] = 1 - rss / float(weights @ (y - weights @ y / n) ** 2)
        if df >= 1:
            fit.stats["adj_r2"] = 1 - (1 - fit.stats["r2"]) * (n - 1) / df
    found.describe(fit, {})
    if df < 5:
        fit.remarks.append(f"Only {df:.3g} degrees of freedom: judge it by $CV, not by R².")
    if spec.frame.axis and (serial := serial_correlation(residuals, np.flatnonzero(used))):
        fit.stats["dw"], fit.stats["rho"] = serial
        if not 1 <= serial[0] <= 3:
            fit.remarks.append(f"DW {serial[0]:.2f} is outside 1 to 3: the residuals are serially correlated.")
    if spec.within is None:
        correlate(design, fit)
    fit.reports.append(partial(fitted_report, spec, design, fit, residuals))
    return fit
