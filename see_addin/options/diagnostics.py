"""A regression's statistics, and what the Check column says of them."""

from collections.abc import Sequence

import numpy as np

from see_addin.expressions.functions import Array
from see_addin.numerics.regression import Regression, serial_correlation
from see_addin.options.base import MANY, Entry, Option
from see_addin.options.design import Design
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, listing

OPTIONS = [
    Option("EXPECT", "$EXPECT(X1+, X2-)", "The signs that theory expects; Check reports a wrong one.", (1, MANY)),
]


def diagnose(spec: Spec, design: Design, fit: Fit, result: Regression, y: Array, exact: bool) -> None:
    """``y`` is the sample's Y as it was regressed; ``exact`` says that the residuals are mere rounding."""
    weights = np.ones(len(y)) if design.weights is None else design.weights[design.used]
    stats, constant = fit.stats, design.has_constant
    stats.update(n=result.n, df=result.df, rss=result.rss, sd=(result.rss / result.df) ** 0.5)
    if (y != (y[0] if constant else 0)).any():
        unexplained = result.rss / float(weights @ (y - constant * (weights @ y) / result.n) ** 2)
        stats.update(r2=1 - unexplained, adj_r2=1 - unexplained * (result.n - constant) / result.df)
    else:
        fit.remarks.append("No R²: Y never varies in the sample.")
    if exact:
        fit.remarks.append("The fit is exact, so there is no t, F or DW. If this is an identity, use =.")
    else:
        if (f := result.wald_f(slice(constant, None))) is not None:
            stats["f"] = f
        else:
            fit.remarks.append(
                "No F: " + ("too few clusters." if len(result.coef) > constant else "no X is estimated.")
            )
        if spec.frame.axis:
            _serial_correlation(design, fit, result)
    if result.df < 5:
        fit.remarks.append(f"Only {result.df:g} degrees of freedom.")
    entries = [term.entry for term in design.terms]
    check_terms(spec, fit, entries)
    correlate(design, fit)


def check_terms(spec: Spec, fit: Fit, entries: Sequence[Entry | None]) -> None:
    """Remark on weak terms and wrong signs. ``entries`` has the X cell behind each coefficient, if any."""
    if weak := [name for name, t, entry in zip(fit.terms, fit.t, entries) if entry and abs(t) < 1]:
        fit.remarks.append(f"Weak (|t| < 1): {listing(weak)}.")
    for argument in spec.arguments.get("EXPECT", ()):
        name, sign = argument[:-1], argument[-1]
        if sign not in "+-":
            raise SeeError(f"$EXPECT({argument}) gives no sign.", "Type it as in $EXPECT(X1+, X2-).")
        named = spec.entry(name, "EXPECT")
        for term, b, entry in zip(fit.terms, fit.coef, entries):
            if entry == named and (b < 0 if sign == "+" else b > 0):
                fit.remarks.append(
                    f"Wrong sign: {term} was expected to be {'positive' if sign == '+' else 'negative'}."
                )


def correlate(design: Design, fit: Fit) -> None:
    """YX and XX."""
    terms = design.terms[design.has_constant :]
    matrix = design.correlations
    fit.correlations = matrix[0, 1:].tolist()
    if len(terms) < 2:
        return
    between = np.nan_to_num(np.triu(matrix[1:, 1:], 1))
    first, second = divmod(int(np.abs(between).argmax()), len(terms))
    fit.stats["xx"] = largest = float(between[first, second])
    if abs(largest) > 0.95:
        fit.remarks.append(f"{terms[first].name} and {terms[second].name} move together (XX {largest:.3f}).")


def _serial_correlation(design: Design, fit: Fit, result: Regression) -> None:
    found = serial_correlation(result.residuals, np.flatnonzero(design.used))
    if found is None:
        fit.remarks.append("No DW or Rho: no two periods of the sample are adjacent.")
        return
    dw, fit.stats["rho"] = found
    fit.stats["dw"] = dw
    if not 1 <= dw <= 3:
        fit.remarks.append(f"DW {dw:.2f} is outside 1 to 3: the residuals are serially correlated.")
    for place in (place for place, lag in design.own_lags.items() if lag == 1):
        room = 1 - result.n * fit.se[place] ** 2
        if not room > 0:
            reason = (
                "the lag's coefficient is imposed"
                if np.isnan(room)
                else "n times the variance of the lag's coefficient is over 1"
            )
            fit.remarks.append(f"No Dh: {reason}.")
            continue
        fit.stats["dh"] = dh = float((1 - dw / 2) * (result.n / room) ** 0.5)
        if abs(dh) > 2:
            fit.remarks.append(f"Dh {dh:.2f} is beyond ±2: the residuals are serially correlated.")
