"""$LOGIT, $PROBIT, $OLOGIT and $OPROBIT: models whose terms act through one index."""

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.binary import Binary
from see_addin.numerics.choice.index_effects import IndexModel
from see_addin.numerics.choice.likelihood import shares_loglik
from see_addin.numerics.choice.links import LOGIT, PROBIT, Link
from see_addin.numerics.choice.ordered import Ordered
from see_addin.options.choice import fitting
from see_addin.options.choice.fitting import Fitted, Parameter
from see_addin.options.choice.index_reports import IndexReports
from see_addin.options.choice.outcomes import Outcome, read_binary, read_ordered
from see_addin.options.choice.over_time import add_binary_rule
from see_addin.options.choice.reports import add_common_reports
from see_addin.options.design import Design, read_design, refuse_empty_terms
from see_addin.options.diagnostics import correlate
from see_addin.options.results import Classes, Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, listing


def binary(spec: Spec) -> Fit:
    outcome = read_binary(spec)
    design = read_design(spec, y=outcome.y)
    link, name = LOGIT if spec.method.code == "LOGIT" else PROBIT, spec.row.y.text
    parameters = [Parameter(term.name, "slope" if term.entry else "const", term.entry) for term in design.terms]
    fixed, observed = fitting.imposed(spec, parameters), np.array([1 - design.y.values, design.y.values])
    x, weights, totals = read_sample(spec, design, outcome, observed, len(parameters) - len(fixed))
    refuse_empty_terms(spec, [term for at, term in enumerate(design.terms) if at not in fixed], design.used)
    errors = fitting.errors_wanted(spec, design.used, outcome.is_share)
    with fitting.explained(spec, parameters, np.flatnonzero(design.used)):
        estimate = Binary.of(x, design.y.values[design.used], link, design.has_constant, weights, fixed).fit(errors)
    fitted = Fitted(
        spec, parameters, estimate, errors, outcome.is_share, shares_loglik(totals), estimate.n * np.log(0.5)
    )
    left = name if outcome.is_share else f"P({name}={outcome.labels.names[1]})"
    opening, closing = ("1/(1 + EXP(-(", ")))") if link is LOGIT else ("NORMSDIST(", ")")
    fit = fitted.fit(design.used, f"{left} = {opening}", closing)
    model = IndexModel.binary(link, estimate, design.has_constant)
    probabilities = _finish(fitted, fit, design, outcome, observed, model, x, weights)
    fit.observed, fit.fitted = design.y.values, probabilities[1]
    if spec.frame.axis or spec.has("CA"):
        add_binary_rule(spec, design, fit, estimate, link)
    else:
        fit.predictions = outcome.predictions(probabilities)
    return fit


def ordered(spec: Spec) -> Fit:
    fitting.require_cases(spec)
    outcome = read_ordered(spec)
    design = read_design(spec, y=outcome.y)
    link: Link = LOGIT if spec.method.code == "OLOGIT" else PROBIT
    name, labels, levels = spec.row.y.text, outcome.labels.names, design.y.values
    parameters = [Parameter(term.name, "slope", term.entry) for term in design.terms[1:]]
    parameters += [Parameter(f"cut[{low}|{high}]", "cut") for low, high in zip(labels, labels[1:])]
    fixed = fitting.imposed(spec, parameters)
    observed = np.where(np.isnan(levels), np.nan, np.arange(len(labels))[:, None] == levels)
    x, weights, totals = read_sample(spec, design, outcome, observed, len(parameters) - len(fixed))
    refuse_empty_terms(spec, [term for at, term in enumerate(design.terms[1:]) if at not in fixed], design.used)
    errors = fitting.errors_wanted(spec, design.used, shares=False)
    with fitting.explained(spec, parameters, np.flatnonzero(design.used)):
        estimate = Ordered.of(x, levels[design.used].astype(np.intp), link, weights, fixed).fit(errors)
    fitted = Fitted(spec, parameters, estimate, errors, False, shares_loglik(totals), -estimate.n * np.log(len(labels)))
    fit = fitted.fit(design.used, f"P({name} ≤ level) = {'logistic' if link is LOGIT else 'NORMSDIST'}(cut - (", "))")
    probabilities = _finish(
        fitted, fit, design, outcome, observed, IndexModel.ordered(link, estimate, len(x)), x, weights
    )
    fit.predictions = outcome.labels.predictions(name, probabilities, outcome.typed)
    return fit


def read_sample(
    spec: Spec, design: Design, outcome: Outcome, observed: Floats, coefficients: int
) -> tuple[Floats, Floats, Floats]:
    """The terms but the constant, the weights, and each outcome's total, none of which may be zero."""
    used = design.used
    weights = np.ones(int(used.sum())) if design.weights is None else design.weights[used]
    totals = observed[:, used] @ weights
    if unseen := [label for label, total in zip(outcome.labels.names, totals) if not total]:
        raise SeeError(
            f"{spec.row.y.text} is never {listing(unseen)} in the sample, so the chance of that cannot be estimated.",
            "Check the data and the sample"
            + ", or take it out of $ORDER" * (len(totals) > 2 and spec.has("ORDER"))
            + ".",
            spec.row.y.cell,
        )
    fitting.refuse_too_few(spec, weights.sum(), coefficients)
    x = design.x.T[design.has_constant :]
    return x if used.all() else x.compress(used, axis=1), weights, totals


def _finish(
    fitted: Fitted,
    fit: Fit,
    design: Design,
    outcome: Outcome,
    observed: Floats,
    model: IndexModel,
    x: Floats,
    weights: Floats,
) -> Floats:
    """Add the statistics and reports, and return every row's probabilities."""
    everywhere = design.x.T[design.has_constant :]
    probabilities = np.where(np.isnan(everywhere).any(axis=0), np.nan, model.probabilities(everywhere))
    fit.classes = Classes(outcome.labels.names, np.asarray(observed, float), probabilities)
    correlate(design, fit)
    reports = IndexReports(design, outcome, model, x, weights)
    fit.extra["effects"] = reports.effects_json
    add_common_reports(fitted, fit, weights, odds=model.link is LOGIT)
    fit.reports.append(reports.tables)
    return probabilities
