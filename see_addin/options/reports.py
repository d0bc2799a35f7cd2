"""The tables that see.estimates shows for a linear equation."""

import numpy as np

from see_addin.numerics.regression import Regression, newey_west_lags
from see_addin.numerics.student import p_value
from see_addin.options.design import Design
from see_addin.options.elasticities import elasticities
from see_addin.options.results import Fit, Report
from see_addin.options.spec import Spec

MOST_CORRELATED_TERMS = 40


def regression_reports(spec: Spec, design: Design, fit: Fit, result: Regression) -> list[Report]:
    p_values = np.array([p_value(t, result.test_df) for t in fit.t.tolist()])
    columns = [fit.coef, fit.se, fit.t, p_values, *elasticities(spec, design, fit.coef)]
    coefficients = Report(
        "Coefficients",
        ["Term", "Coefficient", "Std error", "t", "p-value", "Short-run elasticity", "Long-run elasticity"],
        [[name, *row] for name, row in zip(fit.terms, np.array(columns).T.tolist())],
        ["", "", "0.000"],
        _errors_note(spec, design),
    )
    return [coefficients, *correlation_report(design), *fitted_report(spec, design, fit, result.residuals)]


def _errors_note(spec: Spec, design: Design) -> str:
    if spec.has("CLUSTER"):
        return f"Errors are clustered by {spec.arguments['CLUSTER'][0]}."
    if spec.has("ROBUST") and spec.frame.axis:
        return f"Errors are Newey-West, with {newey_west_lags(int(design.used.sum()))} lags."
    return "Errors are robust (HC1)." if spec.has("ROBUST") else ""


def correlation_report(design: Design) -> list[Report]:
    names = [design.y.name, *(term.name for term in design.terms[design.has_constant :])]
    if not 1 < len(names) <= MOST_CORRELATED_TERMS:
        return []
    rows = [[name, *row] for name, row in zip(names, design.correlations.tolist())]
    return [Report("Correlations, in the estimated scale", ["", *names], rows, ["0.000"])]


def fitted_report(spec: Spec, design: Design, fit: Fit, residuals: np.ndarray) -> list[Report]:
    """Over time only: a case table has these beside its cases."""
    axis, used = spec.frame.axis, design.used
    if axis is None or fit.observed is None or fit.fitted is None:
        return []
    scale = ", in logs" if design.scale.logged else ", in log-odds" if design.scale.ceiling else ""
    rows = [
        ["Actual", *fit.observed[used].tolist()],
        ["Fitted", *fit.fitted[used].tolist()],
        [f"Residual{scale}", *residuals.tolist()],
    ]
    return [Report("Fitted values", ["Period", *(axis.headers[t] for t in np.flatnonzero(used).tolist())], rows)]
