"""$RF and $ADA, with $TUNE."""

from functools import partial

import numpy as np

from see_addin.cells import Value
from see_addin.expressions.evaluate import Column, Mask, evaluate_any, present
from see_addin.expressions.tree import Category
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.learning.search import defaults, search
from see_addin.numerics.learning.trees import SHUFFLES, TREES, TRIAL_TREES, Learner, NothingToLearn
from see_addin.options import sample
from see_addin.options.choice.outcomes import Outcome, coded, found_labels
from see_addin.options.design import Term, read_terms
from see_addin.options.learning.inputs import every_level
from see_addin.options.learning.splitting import Cases, inner_folds, whole_number
from see_addin.options.results import Classes, Fit, Plot, Report
from see_addin.options.spec import Spec, located
from see_addin.problems import SeeError, count, listing
from see_addin.progress import track

DEFAULT_TRIALS = 30
LEAST_CASES = 8
MOST_CLASSES = 100
_INNER_FOLDS = 3
_MOST_CHARTED = 20


def trees(spec: Spec) -> Fit:
    code = spec.method.code
    if spec.frame.axis:
        raise SeeError(
            f"${code} cannot forecast over time: trees cannot follow a trend past their data, so the forecast would "
            "stay flat once a driver leaves its past range.",
            "Use $LASSO or $AUTO here. For a table of cases, name its sheet with $DATA.",
        )
    if not spec.row.x:
        raise SeeError(f"${code} has no X to learn from.", "Type the terms under X1, X2 and so on.")
    trials = 0
    if spec.has("TUNE"):
        trials = whole_number(spec, "".join(spec.arguments["TUNE"]) or str(DEFAULT_TRIALS), "TUNE", 1, 1000)
    y, is_classes = _read_y(spec)
    terms, used, weights = _read_sample(spec, y)
    x = np.array([term.values for term in terms]).T
    outcome = _classes(spec, y, used) if is_classes else None
    observed = 1.0 * (np.arange(len(outcome.labels))[:, None] == outcome.y.values) if outcome else y[None]
    truth = Truth(observed[:, used], weights, np.ones((len(observed), len(weights)), bool) if is_classes else None)
    cases = Cases.of(truth, used)
    fit = Fit(sample=sample.describe(spec, used), used=used, stats={"n": float(weights.sum())})
    known, predicted = ~np.isnan(x).any(axis=1), np.full(observed.shape, np.nan)
    if not spec.checking:
        try:
            predicted[:, known] = _learn(spec, fit, terms, x[used], cases, trials, x[known])
        except NothingToLearn:
            raise SeeError(
                f"$ADA cannot start: no single split of a term tells anything about {spec.row.y.text}.",
                "Use $RF, which also finds what terms tell together, or add terms.",
            ) from None
    if outcome:
        fit.classes = Classes(outcome.labels.names, observed, predicted)
        fit.predictions = outcome.predictions(predicted)
    else:
        fit.observed, fit.fitted = y, predicted[0]
        name = spec.row.y.text if spec.left != spec.target else spec.target.name
        fit.predictions = {f"{name} predicted": predicted[0], f"{name} residual": y - predicted[0]}
        if len(values := np.unique(y[used])) <= 10 and not (values % 1).any():
            fit.remarks.append(f"Y is read as an amount. If its values are codes, type ${code}(classes).")
    if not spec.has("CV") and not spec.has("FOLDS"):
        fit.remarks.append("Trees fit their own cases too well for an R² to mean much: add $CV for a score.")
    return fit


def _read_y(spec: Spec) -> tuple[Column, bool]:
    """Its values, and whether they are classes."""
    typed = [argument.casefold() for argument in spec.arguments[spec.method.code]]
    if typed not in ([], ["classes"]):
        code = spec.method.code
        raise SeeError(f"${code} takes no argument but classes.", f"Type ${code}, or ${code} $TUNE for other settings.")
    with located(spec.row.y.cell):
        y = spec.frame.levels(spec.left) if typed else evaluate_any(spec.left, spec.frame)
    return y, bool(typed or y.dtype == object or np.isin(y[present(y)], (0, 1)).all())


def _read_sample(spec: Spec, y: Column) -> tuple[list[Term], Mask, Floats]:
    typed = read_terms(spec)
    for entry, node in zip(spec.row.x, spec.right):
        if (node.of if isinstance(node, Category) else node) == spec.left:
            raise SeeError(f"{entry.text} is Y itself.", "Clear this cell.", entry.cell)
    columns = [(spec.left, y, spec.row.y.cell), *((t.node, t.values, t.entry.cell) for t in typed if t.entry)]
    used = sample.usable(spec, columns, sample.wanted(spec))
    weights = sample.weights(spec, used)
    if used.sum() < LEAST_CASES:
        raise SeeError(
            f"There are too few cases for trees: {used.sum()}, and {LEAST_CASES} is the least.",
            "Check the data and $WHERE.",
        )
    return every_level(typed, used), used, (used * 1.0 if weights is None else weights)[used]


def _classes(spec: Spec, y: Column, used: Mask) -> Outcome:
    if len(labels := found_labels(spec, y, used)) > MOST_CLASSES:
        cause = f"{spec.row.y.text} has {len(labels)} values in the sample; classes take 2 to {MOST_CLASSES}."
        raise SeeError(cause, cell=spec.row.y.cell)
    return coded(spec, y, labels, used)


def _learn(spec: Spec, fit: Fit, terms: list[Term], x: Floats, cases: Cases, trials: int, wanted: Floats) -> Floats:
    """Tune, fit and describe the model, and predict the ``wanted`` cases."""
    learner, truth = Learner(spec.method.code == "ADA", spec.seed), cases.truth
    space = learner.settings(x, truth)
    settings = usual = defaults(space)
    folds = inner_folds(spec, cases, _INNER_FOLDS)
    if not folds and trials:
        raise SeeError("$TUNE has too few groups of cases to hold some out.", "Use more folds, or remove $TUNE.")
    if trials:
        loss = partial(learner._replace(trees=TRIAL_TREES).held_out_loss, x, truth, folds)
        settings = search(loss, space, track(range(trials), f"Tuning row {spec.row.number}"), spec.seed).settings
    kind = "AdaBoost" if learner.boosts else f"a random forest of {TREES} trees"
    told = ", ".join(f"{name} {value:.3g}" for name, value in settings.items())
    tuned = f", tuned in {count(trials, 'trial')}" * bool(trials)
    fit.equation = f"{spec.row.y.text} by {kind} on {listing([entry.text for entry in spec.row.x])}{tuned}: {told}"
    fit.extra["settings"] = settings
    if spec.within is None and folds:
        groups = [np.flatnonzero([term.entry == entry for term in terms]) for entry in spec.row.x]
        rises = [
            learner.fit(x[train], truth.on(train), settings).importances(x[test], truth.on(test), groups, spec.seed)
            for train, test in folds
        ]
        fit.extra["importances"] = dict(zip((entry.text for entry in spec.row.x), np.mean(rises, axis=0).tolist()))
        fit.reports.append(partial(_importance_reports, spec, np.array(rises), truth.is_classes))
    rows: list[list[Value]] = [
        [s.name.capitalize(), settings[s.name], *[usual[s.name], s.low, s.high] * bool(trials)] for s in space
    ]
    headers = ["Setting", *(["Chosen", "Default", "Searched from", "Searched to"] if trials else ["Default"])]
    fit.reports.append(lambda: [Report(f"Settings{tuned}", headers, rows, ["General"])])
    return learner.fit(x, truth, settings).predict(wanted)


def _importance_reports(spec: Spec, rises: Floats, is_classes: bool) -> list[Report]:
    order = np.argsort(-rises.mean(axis=0), kind="stable")
    names, loss = [spec.row.x[place].text for place in order], f"Rise in {'log-loss' if is_classes else 'RMSE'}"
    mean, spread = rises.mean(axis=0)[order].tolist(), rises.std(axis=0, ddof=1)[order].tolist()
    note = (
        f"When a term is shuffled among cases that the trees never saw: {len(rises)} folds, {SHUFFLES} shuffles each."
    )
    table = Report("Permutation importances", ["Term", loss, "SD over folds"], [*zip(names, mean, spread)], note=note)
    shown = ["", *names[:_MOST_CHARTED]], [[loss, *mean[:_MOST_CHARTED]]]
    return [table, Report("The most important terms", *shown, plot=Plot("column", "", loss))]
