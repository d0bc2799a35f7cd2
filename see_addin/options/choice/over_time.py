"""Shares over time as rules of the simulation."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from see_addin.expressions.evaluate import Mask, Scope, evaluate, present
from see_addin.expressions.solve import logistic
from see_addin.expressions.tree import Calendar, Coefficient, Node, Number, Variable, call, total
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.inference import covariance_root
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.links import LOGIT, Link
from see_addin.options.choice.choices import Choices
from see_addin.options.choice.shapes import TOLERANCE
from see_addin.options.design import Design, Term
from see_addin.options.linear import adjustment_period
from see_addin.options.results import Fit, Noise, Rule
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, listing

#: Utilities further than this from zero are brought back before EXP, which cannot take more than 709.
LARGE_UTILITY = 30


def add_binary_rule(spec: Spec, design: Design, fit: Fit, estimate: Estimate, link: Link) -> None:
    """Y's forecast is its probability, or its expected share."""
    coefficients, root = [Coefficient(value) for value in fit.coef.tolist()], covariance_root(estimate)
    parts = [_times(b, term.node) for b, term in zip(coefficients, design.terms)]
    y = design.y.values
    observed = link.quantile(np.where((y > 0) & (y < 1), y, np.nan))
    residuals = observed - design.x @ fit.coef
    if spec.has("CA"):
        x = np.column_stack([evaluate(term.node, spec.completed or spec.frame) for term in design.terms])
        period = _adjusted_to(spec, fit, design.terms, ~np.isnan(y), ~np.isnan(x.sum(axis=1)))
        if y[period] in (0, 1):
            fit.remarks.append(f"Under $CA, {spec.row.y.text} stays at {y[period]:g}, where it ended.")
            fit.rules = [spec.rule(Number(float(y[period])))]
            return
        coefficients.append(Coefficient(float(observed[period] - x[period] @ fit.coef)))
        parts.append(coefficients[-1])
        root = np.vstack([root, -x[period] @ root])
    shock = Coefficient(0.0, shock=True)
    utility = total(*parts, shock)
    fit.rules = [spec.rule(logistic(utility, 1.0) if link is LOGIT else call("NORMSDIST", utility))]
    fit.noise = [_noise(coefficients, root, shock, np.where(design.used, residuals, np.nan))]


def add_share_rules(choices: Choices, fit: Fit, estimate: Estimate) -> None:
    """A rule for each part: the whole, times its EXP(utility) over the sum of them all."""
    spec, shape, design = choices.spec, choices.shape, choices.design
    coefficients, root = [Coefficient(value) for value in estimate.coef.tolist()], covariance_root(estimate)
    utilities = design.utilities(estimate.coef)
    inclusive = np.logaddexp.reduce(np.where(design.available, utilities, -np.inf), axis=0)
    residuals = np.log(np.where(choices.known & (shape.chosen > 0), shape.chosen, np.nan)) - utilities + inclusive
    if spec.has("CA"):
        shifts, sensitivity, alive = _share_shifts(choices, fit, estimate.coef)
    else:
        shifts = np.full(design.alternatives, -_excess(inclusive[choices.used][-1]))
        sensitivity, alive = np.zeros((len(shifts), len(root))), np.ones(len(shifts), bool)
    levels = [Coefficient(shift) for shift in shifts.tolist()]
    root = np.vstack([root, sensitivity @ root])
    weights: dict[Variable, Node] = {}
    for at in np.flatnonzero(alive).tolist():
        positions = design.positions[:, at].tolist()
        addends = [
            _times(coefficients[position], term.nodes[at])
            for term, position in zip(choices.terms, positions)
            if position >= 0 and term.nodes[at] != Number(0.0)
        ]
        shock = Coefficient(0.0, shock=True)
        weight: Node = call("EXP", total(*addends, *[levels[at]] * bool(levels[at].value or not addends), shock))
        weights[shape.parts[shape.active[at]]] = call("IF", choices.offers[at], weight, 0) if choices.offers else weight
        drawn = ([], root[:0]) if fit.noise else (coefficients + levels, root)
        fit.noise.append(_noise(*drawn, shock, np.where(choices.used, residuals[at], np.nan)))
    if zero := [part.name for part in shape.parts if part not in weights]:
        fit.remarks.append(f"Zero in the last actual period, and so in the forecast: {listing(zero)}.")
    typed = _typed(spec, shape.parts)
    for part in shape.parts:
        expression = _part(part, shape.whole, weights, typed) if part in weights else Number(0.0)
        fit.rules.append(Rule(part, expression, spec.row.y.cell, spec.has("KEEP"), family=spec.row.y.text))
    if not spec.has("TRY"):
        fit.reviews.append(partial(_review, spec, shape.parts, shape.whole))


def _share_shifts(choices: Choices, fit: Fit, coef: Floats) -> tuple[Floats, Floats, Mask]:
    """$CA: each utility's shift, its derivatives by the coefficients, and whether the share goes on at all.

    A part or a driver that ends before the other parts do counts with its forecast.
    """
    spec, design, scope = choices.spec, choices.design, choices.spec.completed or choices.spec.frame
    parts = [choices.shape.parts[number] for number in choices.shape.active]
    values = np.array([evaluate(part, scope) for part in parts])
    offers = np.array([evaluate(node, scope) for node in choices.offers or [Number(1.0)] * len(parts)])
    terms, slopes = [], np.zeros((len(coef), *values.shape))
    for number, at in zip(*np.nonzero(design.positions >= 0)):
        term = choices.terms[number]
        terms.append(Term(term.name, term.nodes[at], evaluate(term.nodes[at], scope), term.entry))
        slopes[design.positions[number, at], at] = np.where(offers[at] == 0, 0, terms[-1].values)
    actual = np.logical_or.reduce([present(evaluate(part, spec.frame)) for part in parts])
    known = (values >= 0).all(axis=0) & values.any(axis=0) & ~np.isnan(offers + slopes.sum(axis=0)).any(axis=0)
    period = _adjusted_to(spec, fit, terms, actual, known)
    shares, x, offered = values[:, period] / values[:, period].sum(), slopes[:, :, period], offers[:, period] != 0
    utilities = coef @ x
    inclusive = np.logaddexp.reduce(utilities[offered])
    shifts = np.nan_to_num(np.log(np.where(shares > 0, shares, np.nan)) - utilities + inclusive)
    mean = x[:, offered] @ np.exp(utilities[offered] - inclusive)
    return shifts - _excess(inclusive), mean - x.T, (shares > 0) | ~offered


def _excess(inclusive: float) -> float:
    """What to take off every utility, which changes no share."""
    return inclusive if abs(inclusive) > LARGE_UTILITY else 0.0


def _adjusted_to(spec: Spec, fit: Fit, terms: list[Term], actual: Mask, known: Mask) -> int:
    """The period that $CA matches: the last with an ``actual`` Y, once all else is ``known`` there."""
    axis = spec.axis("CA")
    if spec.arguments["CA"]:
        raise SeeError("For shares, $CA takes no argument.")
    period = adjustment_period(spec, terms, actual & known)
    fit.wants_completed = not known[actual][-1]
    fit.extra["adjustment"] = {"period": axis.label(period)}
    fit.remarks.append(f"$CA matches {axis.label(period)}.")
    return period


def _times(coefficient: Coefficient, node: Node) -> Node:
    return coefficient if node == Number(1.0) else call("*", coefficient, node)


def _noise(coefficients: Sequence[Coefficient], root: Floats, shock: Coefficient, residuals: Floats) -> Noise:
    """Residuals are in units of utility, where a share of zero has none."""
    known = residuals[~np.isnan(residuals)]
    sd = float(np.sqrt(np.mean(known**2))) if len(known) else 0.0
    return Noise(coefficients, np.asarray(root, float), shock, sd, np.asarray(residuals, float))


def _typed(spec: Spec, parts: Sequence[Variable]) -> dict[Variable, Mask]:
    """The periods in which each part is not forecast: up to its last actual value, and where one is typed later."""
    frame, typed = spec.frame, {}
    for part in parts:
        typed[part] = np.logical_or.accumulate(~np.isnan(frame.column(part.key))[::-1])[::-1]
        if part.key in frame.table.series:
            typed[part] |= ~np.isnan(frame.table.read(part.key)[0])
    return typed


def _part(part: Variable, whole: Node, weights: dict[Variable, Node], typed: dict[Variable, Mask]) -> Node:
    """In periods where other parts are typed, the rest share what those leave."""
    ahead = {other: _during(periods) for other, periods in typed.items() if (periods & ~typed[part]).any()}
    left = total(whole, *(call("neg", call("IF", during, other, 0)) for other, during in ahead.items()))
    rivals = [call("IF", ahead[other], 0, weight) if other in ahead else weight for other, weight in weights.items()]
    share = call("/", weights[part], total(*rivals))
    return share if left == Number(1.0) else call("*", left, share)


def _during(periods: Mask) -> Node:
    edges = np.flatnonzero(np.diff(periods, prepend=False, append=False)).tolist()
    return total(*(Calendar("span", "typed", first, end - 1) for first, end in zip(edges[::2], edges[1::2])))


def _review(spec: Spec, parts: Sequence[Variable], whole: Node, simulated: Scope) -> None:
    """Typed parts may leave less than nothing for the others, or all be typed and miss their total."""
    values, totals = np.array([simulated.column(part.key) for part in parts]), evaluate(whole, simulated)
    off = (np.abs(values.sum(axis=0) - totals) > TOLERANCE * np.abs(totals)) | (values < -1e-9 * np.abs(totals)).any(
        axis=0
    )
    if (off := off & (totals >= 0)).any():
        spec.frame.problems.error(
            f"The values typed for {spec.row.y.text} in {spec.frame.table.describe(np.flatnonzero(off))} "
            "exceed their total, or do not add up to it.",
            "Correct them or the total, or clear one part so that it takes what is left.",
            spec.row.y.cell,
        )
