"""$TASTENET, on the data of $MNL."""

from dataclasses import replace
from functools import partial

import numpy as np

from see_addin.expressions.evaluate import present
from see_addin.expressions.tree import variables
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.failures import NotConverged
from see_addin.numerics.choice.multinomial import constants_loglik
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.learning.tastenet import Architecture, Training, choose_penalty
from see_addin.options import sample
from see_addin.options.base import Entry
from see_addin.options.choice import fitting
from see_addin.options.choice.choices import Choices, read_choices
from see_addin.options.choice.fitting import Parameter
from see_addin.options.choice.predictions import add_predictions
from see_addin.options.design import Term, fixed_by_name, read_terms
from see_addin.options.learning.inputs import every_level
from see_addin.options.learning.splitting import Cases, inner_folds, whole_number
from see_addin.options.learning.taste_reports import Tastes
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, listing

WIDEST_LAYER = 256
_INNER_FOLDS = 5
#: With at least this many runs of neighbouring cases that have the same traits, a run is taken for one person.
_FEWEST_PEOPLE = 50


def tastenet(spec: Spec) -> Fit:
    fitting.require_cases(spec)
    choices, typed, traits = _read(spec)
    design, used, names = choices.sample, choices.used, choices.shape.names
    pairs = np.nonzero(design.positions >= 0)
    parameters = [
        Parameter(f"{term.name}[{names[at]}]", "slope" if term.entry else "const", term.entry)
        for term, at in zip((choices.terms[number] for number in pairs[0]), pairs[1])
    ]
    architecture, penalty = _read_architecture(spec, parameters, design.positions >= 0), _read_penalty(spec)
    truth = Truth(choices.chosen, choices.weights, design.available)
    fit = Fit(sample=sample.describe(spec, choices.rows), used=choices.rows)
    if spec.checking:
        fit.classes = choices.classes(choices.design.available * 1.0)
        return fit
    try:
        penalty = penalty or _chosen_penalty(choices, traits[:, used], truth, architecture)
        training = Training(design, traits[:, used], truth, architecture)
        net, theta = training.net, training.fit(penalty, training.net.start(spec.seed))
    except NotConverged:
        raise SeeError(
            f"$TASTENET does not converge for {spec.row.y.text}.",
            "Give a larger $PENALTY or a smaller $HIDDEN, and check that the values of $FIX suit the terms' units.",
        ) from None
    probabilities = net.probabilities(theta, choices.design, np.nan_to_num(traits))
    fit.classes = choices.classes(probabilities)
    add_predictions(choices, fit, probabilities)

    n = float(truth.weights.sum())
    loglik, null = (
        -n * truth.loss(probabilities[:, used]),
        constants_loglik(design.available, truth.values, truth.weights),
    )
    fit.stats.update(n=n, loglik=loglik, penalty=penalty, **{"pseudo_r2": 1 - loglik / null} if null < 0 else {})
    layers = f"hidden layers of {listing(net.hidden)}" if net.hidden else "no hidden layer"
    fit.equation = (
        f"Utility of {listing(names)}: tastes for {listing([term.name for term in choices.terms])} "
        f"depend on {listing([term.name for term in typed])}; {layers}, penalty {penalty:g}"
    )
    shown = sorted(np.flatnonzero(net.present[pairs]), key=lambda at: parameters[at].kind != "const")
    each = net.tastes(theta, traits[:, used])[pairs][shown]
    each[~design.available[pairs[1][shown]]] = np.nan
    tastes = Tastes([parameters[at].name for at in shown], each, truth.weights)
    fit.terms, fit.coef, fit.se = tastes.names, tastes.means().astype(float), np.full(len(each), np.nan)
    by_case = [term._replace(values=term.values[choices.rows]) for term in typed]
    fit.extra.update(tastes=tastes.summary, tastes_by_trait=partial(tastes.by_trait, by_case))
    fit.reports.append(partial(tastes.reports, by_case, fit.stats))
    fit.remarks.append("Coefficients are average tastes, and have no t.")
    if not spec.has("CV") and not spec.has("FOLDS"):
        fit.remarks.append("Add $CV for a score on new cases.")
    if loglik > -0.02 * n:
        spec.warn(f"The terms predict {spec.row.y.text} almost perfectly.", "Check that none is made from the choice.")
    return fit


def _read(spec: Spec) -> tuple[Choices, list[Term], Floats]:
    """The choices of those who have every trait; the traits as typed; and the network's inputs × cases."""
    choices, cell, table = read_choices(spec), spec.row.option.cell, spec.frame.table
    rows, first = choices.shape.rows, choices.shape.first_rows
    typed = read_terms(spec, [(Entry(text, cell), spec.parse(text)) for text in spec.arguments["TASTENET"]])
    for term in typed:
        if spec.target in variables(term.node):
            raise SeeError(f"The trait {term.name} is made from Y itself.", "Take it out of $TASTENET.")
        values = term.values[rows]
        if (differs := (values != term.values[first]) & present(values) & (rows >= 0) & choices.used).any():
            where = table.describe(np.sort(rows[differs]))
            raise SeeError(
                f"The trait {term.name} differs between the rows of one case, in {where}.",
                "A trait describes the chooser. Type what describes an alternative under X.",
            )
    y = (spec.left, np.zeros(table.size), spec.row.y.cell)
    complete = sample.usable(spec, [y, *((term.node, term.values, cell) for term in typed)], choices.rows)
    if complete.sum() < 2:
        raise SeeError("There are too few observations: hardly a case has all the traits of $TASTENET.")
    traits = np.array([term.values[first] for term in every_level(typed, complete)])
    known, used = choices.known & ~np.isnan(traits).any(axis=0), complete[first]
    return replace(choices, known=known, used=used, weights=choices.weights[used[choices.used]]), typed, traits


def _read_architecture(spec: Spec, parameters: list[Parameter], places: np.ndarray) -> Architecture:
    """``places`` marks, among terms × alternatives, where the parameters stand."""
    asked = [("FIX", name, value) for name, value in fixed_by_name(spec)]
    asked += [(code, name, sign) for code, sign in (("NEG", -1), ("POS", 1)) for name in spec.arguments.get(code, ())]
    signs, fixed = np.zeros(len(parameters)), np.full(len(parameters), np.nan)
    for code, name, value in asked:
        found = fitting.named(spec, parameters, name, code)
        if signs[found].any() or present(fixed[found]).any():
            raise SeeError(f"{name} stands more than once in $FIX, $NEG and $POS.", "Give it one value or one sign.")
        (fixed if code == "FIX" else signs)[found] = value
    hidden = [whole_number(spec, text, "HIDDEN", 0, WIDEST_LAYER) for text in spec.arguments.get("HIDDEN", ())]
    architecture = Architecture(np.zeros(places.shape), np.zeros(places.shape), [width for width in hidden if width])
    architecture.signs[places], architecture.fixed[places] = signs, fixed
    return architecture


def _read_penalty(spec: Spec) -> float | None:
    if not spec.has("PENALTY"):
        return None
    if (penalty := spec.number(spec.arguments["PENALTY"][0], "PENALTY")) <= 0:
        raise SeeError("$PENALTY must be above zero: without one, the weights of traits that overlap have no estimate.")
    return penalty


def _chosen_penalty(choices: Choices, traits: Floats, truth: Truth, architecture: Architecture) -> float:
    spec = choices.spec
    cases = Cases.spanning(truth, choices.shape.rows[:, choices.used], spec.frame.size)
    runs = np.append(0, np.cumsum(np.diff(traits, axis=1).any(axis=0)))
    folds = inner_folds(spec, cases, _INNER_FOLDS, runs if runs[-1] >= _FEWEST_PEOPLE else None)
    if not folds:
        raise SeeError("There are too few cases to choose a penalty.", "Add data, or give one, as in $PENALTY(0.01).")
    return choose_penalty(choices.sample, traits, truth, architecture, folds, spec.seed)
