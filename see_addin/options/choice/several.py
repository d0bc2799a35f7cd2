"""$MNL, $NL and $MIXED: choices among several alternatives."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from see_addin.cells import key_of
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.mixed import Mixed
from see_addin.numerics.choice.multinomial import Multinomial, constants_loglik
from see_addin.numerics.choice.nested import Nested
from see_addin.numerics.choice.prediction import Structure, probabilities
from see_addin.numerics.regression import Errors
from see_addin.options.choice import fitting
from see_addin.options.choice.choices import Choices, read_choices
from see_addin.options.choice.fitting import Fitted, Parameter
from see_addin.options.choice.labels import Labels
from see_addin.options.choice.over_time import add_share_rules
from see_addin.options.choice.predictions import add_predictions
from see_addin.options.choice.reports import add_common_reports
from see_addin.options.choice.several_reports import SeveralReports
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, listing

DRAWS = 600
FEWEST_DRAWS, MOST_DRAWS = 10, 100_000


def multinomial(spec: Spec) -> Fit:
    choices = read_choices(spec)

    def estimate(fixed: dict[int, float], errors: Errors) -> Estimate:
        return Multinomial.of(choices.sample, choices.chosen, choices.weights, fixed).fit(errors)

    return _fit(choices, _parameters(choices), Structure(), estimate)


def nested(spec: Spec) -> Fit:
    choices = read_choices(spec)
    nests = _read_nests(spec, choices.shape.labels)
    structure = Structure(nests=list(nests.values()))

    def estimate(fixed: dict[int, float], errors: Errors) -> Estimate:
        return Nested.of(choices.sample, choices.chosen, structure.nests, choices.weights, fixed).fit(errors)

    lambdas = [Parameter(f"lambda[{name}]", "lambda") for name in nests]
    fit = _fit(choices, _parameters(choices) + lambdas, structure, estimate)
    for name, value in zip(fit.terms[-len(nests) :], fit.coef[-len(nests) :]):
        if not 0 < value <= 1:
            fit.remarks.append(cause := f"{name} is {value:.3f}, outside 0 to 1.")
            spec.warn(cause, "That is at odds with people choosing what is best for them: try other nests.")
    return fit


def mixed(spec: Spec) -> Fit:
    choices = read_choices(spec)
    parameters = _parameters(choices)
    if choices.are_shares:
        raise SeeError(f"$MIXED needs single choices, and {spec.row.y.text} holds shares.", "Use $MNL.")
    random = [at for name in spec.arguments["MIXED"] for at in fitting.named(spec, parameters, name, "MIXED")]
    if repeated := [parameters[at].name for at in random if random.count(at) > 1]:
        raise SeeError(f"$MIXED names {repeated[0]} twice.")
    draws = spec.number(spec.arguments["DRAWS"][0], "DRAWS") if spec.has("DRAWS") else DRAWS
    if draws % 1 or not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise SeeError(f"$DRAWS takes a whole number from {FEWEST_DRAWS} to {MOST_DRAWS:,}.")
    person = choices.groups("PANEL") if spec.has("PANEL") else None

    def estimate(fixed: dict[int, float], errors: Errors) -> Estimate:
        model = Mixed.of(choices.sample, choices.chosen, random, int(draws), person, choices.weights, fixed)
        return replace(model.fit(errors), n=float(choices.weights.sum()))

    spreads = [Parameter(f"sd[{parameters[at].name}]", "sd") for at in random]
    return _fit(choices, parameters + spreads, Structure(random=random, draws=int(draws)), estimate)


def _parameters(choices: Choices) -> list[Parameter]:
    others = [choices.shape.names[number] for number in choices.design.others]
    return [
        Parameter(term.name + suffix, "slope" if term.entry else "const", term.entry)
        for term in choices.terms
        for suffix in ([""] if term.values.ndim == 2 else [f"[{name}]" for name in others])
    ]


def _fit(
    choices: Choices,
    parameters: list[Parameter],
    structure: Structure,
    run: Callable[[dict[int, float], Errors], Estimate],
) -> Fit:
    spec, design, weights, shape = choices.spec, choices.sample, choices.weights, choices.shape
    if not shape.parts:
        fitting.require_cases(spec)
    fixed, offered = fitting.imposed(spec, parameters), design.available.sum(axis=0)
    _refuse_unchosen(choices, fixed)
    fitting.refuse_too_few(spec, (offered - 1) @ weights, len(parameters) - len(fixed))
    shares = choices.are_shares or bool(shape.parts)
    errors = fitting.errors_wanted(spec, choices.rows, shares)
    if spec.has("CLUSTER"):
        errors = replace(errors, clusters=choices.groups("CLUSTER"))
    with fitting.explained(spec, parameters, np.flatnonzero(choices.rows)):
        estimate = run(fixed, errors)
    null, equal = constants_loglik(design.available, choices.chosen, weights), -float(np.log(offered) @ weights)
    fitted = Fitted(spec, parameters, estimate, errors, shares, null, equal)
    base = f" (base {shape.names[design.base]})" * bool(len(design.traits))
    fit = fitted.fit(choices.rows, f"Utility of {listing(shape.names)}{base} = ")
    predicted = probabilities(choices.design, structure, estimate.coef)
    fit.classes = choices.classes(predicted)
    if (spec.frame.axis and shape.parts) or spec.has("CA"):
        add_share_rules(choices, fit, estimate)
    else:
        add_predictions(choices, fit, predicted)
    reports = SeveralReports(choices, fitted, structure)
    fit.extra.update(effects=reports.effects_json, elasticities=reports.elasticities_json)
    add_common_reports(fitted, fit, weights, odds=not structure.nests)
    fit.reports.append(reports.tables)
    return fit


def _refuse_unchosen(choices: Choices, fixed: dict[int, float]) -> None:
    """An alternative that nobody takes has no constant to estimate, and the base needs one to be measured against."""
    design = choices.sample
    if not design.constant or fixed.keys() & set(design.constants):
        return
    for name, offered, chosen in zip(choices.shape.names, design.available, choices.chosen):
        if not offered.any():
            raise SeeError(
                f"{name} is never on offer in the sample, so its constant is not identified.",
                'Leave it out. To predict for a new alternative, use $NC, with terms like ALT="air" as constants.',
            )
        if not chosen.any():
            raise SeeError(
                f"Separation: {name} is never chosen in the sample, so its constant has no finite estimate.",
                "Leave it out, widen the sample, or use $NC.",
            )


def _read_nests(spec: Spec, labels: Labels) -> dict[str, list[int]]:
    """The nests of two or more alternatives; one alone has no λ."""
    nests: dict[str, list[int]] = {}
    members: list[int] | None = None
    for item in spec.arguments["NL"]:
        name, colon, rest = item.partition(":")
        if colon and labels.get(item) is None:
            if not name.strip() or key_of(name) in map(key_of, nests):
                raise SeeError("Each nest of $NL needs a name of its own.")
            members, item = nests.setdefault(name.strip(), []), rest
        if members is None:
            raise SeeError(f"$NL({item}) gives no nest's name.", "Type it as in $NL(ground: train bus car; fly: air).")
        words = item.split()
        while words:  # a label may have spaces in it, so the longest that fits is taken
            size = next((n for n in range(len(words), 1, -1) if labels.get(" ".join(words[:n])) is not None), 1)
            number = labels.number(" ".join(words[:size]), "$NL")
            if any(number in nest for nest in nests.values()):
                raise SeeError(f"$NL lists {labels.names[number]} twice.", "An alternative belongs to one nest.")
            members.append(number)
            del words[:size]
    nests = {name: nest for name, nest in nests.items() if len(nest) > 1}
    if not nests or len(labels) in map(len, nests.values()):
        raise SeeError("$NL needs a nest of two or more alternatives, but not of all.", "Without one, use $MNL.")
    return nests
