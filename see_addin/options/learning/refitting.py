"""A row's predictions for a fold, from a fit of the same row that never saw it."""

from dataclasses import replace

import numpy as np

from see_addin.expressions.evaluate import Mask, evaluate, present
from see_addin.expressions.tree import variables
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.learning.folds import Fold
from see_addin.numerics.learning.scores import Truth
from see_addin.options import sample
from see_addin.options.idle import without_idle_terms
from see_addin.options.learning.splitting import Cases
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import Problems
from see_addin.tables.frame import Frame


def cases_of(spec: Spec, fit: Fit) -> Cases:
    """What a fit was estimated on. Shares are scored as numbers."""
    used = sample.wanted(spec) if fit.used is None else fit.used
    observed = fit.classes.observed if fit.classes else evaluate(spec.left, spec.frame)[None]
    used = used & present(observed[0])
    observed, available = observed[:, used], None
    weights = evaluate(spec.parse(spec.arguments["WEIGHT"][0]), spec.frame) if spec.has("WEIGHT") else used * 1.0
    if fit.classes and not (observed % 1).any():
        restricted = spec.has("AVAIL") or spec.has("ID")
        available = (fit.classes.probabilities[:, used] > 0) | (observed > 0) | (not restricted)
    truth = Truth(observed, weights[used], available)
    if not spec.has("ID"):
        return Cases.of(truth, used)
    from see_addin.options.choice.shapes import read_shape

    shape = read_shape(spec)
    return Cases.spanning(truth, shape.rows[:, used[shape.first_rows]], spec.frame.size)


def predict_fold(spec: Spec, whole: Fit, cases: Cases, fold: Fold) -> Floats:
    """Outcomes × cases, for the training and the test cases; NaN where the refit has no prediction."""
    frame, within = replace(spec.frame, problems=Problems()), cases.rows(fold.train)
    seen = frame
    if frame.axis:  # the row may train on all of its own sample before the test
        within = np.arange(frame.size) < cases.first_rows[fold.test][0]
    if whole.rules:
        columns = {key: np.where(within, values, np.nan) for key, values in frame.columns.items()}
        seen = replace(frame, last=int(within.sum()) - 1, columns=columns)
    fit = without_idle_terms(replace(spec, frame=seen).restricted(within)).fit()
    if fit.classes and whole.classes:
        found = dict(zip(fit.classes.labels, fit.classes.probabilities[:, cases.first_rows]))
        predicted = np.array([found.get(label, np.zeros(cases.size)) for label in whole.classes.labels])
    else:
        predicted = np.full((1, cases.size), np.nan) if fit.fitted is None else fit.fitted[None, cases.first_rows]
    if whole.rules:
        test = cases.rows(fold.test)
        predicted[:, fold.test] = _outcomes(spec, whole, _forecast(fit, frame, test))[:, test]
    return predicted


def _forecast(fit: Fit, actual: Frame, test: Mask) -> Frame:
    """As the simulation would forecast these periods, from its own lags of Y but the drivers' actual values."""
    rules = {rule.variable.key: rule.expression for rule in fit.rules}
    scope = replace(actual, columns=actual.columns | {key: actual.column(key).copy() for key in rules})
    if not any(leaf.key in rules for expression in rules.values() for leaf in variables(expression)):
        scope.columns.update({key: evaluate(expression, actual) for key, expression in rules.items()})
        return scope
    first, last = np.flatnonzero(test)[[0, -1]]
    known = np.flatnonzero(present(actual.column(next(iter(rules))))[:first])
    for period in range(known.max(initial=0) + 1, last + 1):
        for key, expression in rules.items():
            value = evaluate(expression, scope)[period]
            if test[period] or not np.isnan(value):
                scope.columns[key][period] = value
    return scope


def _outcomes(spec: Spec, whole: Fit, forecast: Frame) -> Floats:
    """Y as typed, a yes and a no, or each part's share."""
    if whole.classes and len(whole.rules) > 1:
        parts = {rule.variable.name: forecast.column(rule.variable.key) for rule in whole.rules}
        return np.array([parts[label] for label in whole.classes.labels]) / sum(parts.values())
    y = evaluate(spec.left, forecast)
    return np.array([1 - y, y]) if whole.classes else y[None]
