"""From the coefficients of a linear equation to its rule, with the constant adjustment."""

from functools import partial

import numpy as np

from see_addin.expressions.evaluate import Mask, Scope, evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.render import to_text
from see_addin.expressions.solve import solve
from see_addin.expressions.tree import Calendar, Coefficient, Node, call, lagged, minus, total, variables
from see_addin.options import sample
from see_addin.options.base import Option
from see_addin.options.design import Design, Term
from see_addin.options.results import Fit, Noise
from see_addin.options.spec import Spec
from see_addin.problems import SeeError
from see_addin.tables.frame import Frame

LARGE_ADJUSTMENT = 0.2

OPTIONS = [
    Option(
        "CA",
        "$CA",
        "Constant adjustment: shift the forecast by the residual of Y's last actual period. $CA(level) shifts it "
        "so that, through Y's own lags, the long-run effect is that residual.",
        (0, 1),
    ),
]


def linear_fit(
    spec: Spec, design: Design, coef: Array, root: Array | None = None, sd: float = 0.0, rho: float | None = None
) -> Fit:
    """A fit with its equation, rule and predictions, but no statistics.

    ``root @ root.T`` is the coefficients' covariance, if known; ``rho`` is that of AR(1) errors.
    """
    root = np.zeros((len(coef), 0)) if root is None else root
    se = np.sqrt((root**2).sum(axis=1))
    fit = Fit(terms=[term.name for term in design.terms], coef=coef, se=np.where(se > 0, se, np.nan))
    fit.sample, fit.used = sample.describe(spec, design.used), design.used
    coefficients = [Coefficient(b, t if t == t else None) for b, t in zip(coef.tolist(), fit.t.tolist())]
    parts = [
        b if term.entry is None else call("*", b, term.node)
        for b, term in zip(coefficients, design.terms)
        if b.value or term.entry is None
    ] or [coefficients[0]]
    carried: list[Node] = []
    if rho is not None:
        carried.append(call("*", Coefficient(rho), lagged(minus(design.y.node, total(*parts)), 1)))
    fitted = design.x @ coef
    residuals = design.y.values - fitted
    passed_on = 0.0 if rho is None else rho * np.append(np.nan, residuals[:-1])
    fit.observed, fit.fitted = evaluate(spec.left, spec.frame), design.scale.undo_values(fitted + passed_on)
    shown = to_text(design.scale.undo(total(*parts)), t_values=True)
    fit.equation = f"{spec.row.y.text} = {shown}" + (f", AR(1) errors with rho {rho:.4f}" if rho is not None else "")
    if not spec.frame.axis and not spec.has("CA"):
        _predict_cases(spec, design, fit, total(*parts))
        return fit
    if spec.has("CA"):
        shift, sensitivity = _adjust(spec, design, fit, residuals)
        coefficients.append(shift)
        root = np.vstack([root, sensitivity @ root])
        carried = [shift]
    shock = Coefficient(0.0, shock=True)
    fit.rules = [spec.rule(design.scale.undo(total(*parts, *carried, shock)))]
    fit.noise = [Noise(coefficients, root, shock, sd, np.where(design.used, residuals - passed_on, np.nan))]
    _warn_if_explosive(spec, design, coef)
    return fit


def _predict_cases(spec: Spec, design: Design, fit: Fit, estimated: Node) -> None:
    known = ~np.isnan(design.x).any(axis=1)
    predicted = np.where(known, evaluate(spec.rule(design.scale.undo(estimated)).expression, spec.frame), np.nan)
    name = spec.target.name
    fit.predictions = {
        f"{name} predicted": predicted,
        f"{name} residual": evaluate(spec.target, spec.frame) - predicted,
    }


def is_change(spec: Spec) -> bool:
    """Whether Y is a difference or a growth rate."""
    return any(leaf.lag and leaf.key == spec.target.key for leaf in variables(spec.left))


def _adjust(spec: Spec, design: Design, fit: Fit, residuals: Array) -> tuple[Coefficient, Array]:
    """The shift of $CA, and its derivative with respect to each coefficient."""
    axis = spec.axis("CA")
    if [argument.lower() for argument in spec.arguments["CA"]] not in ([], ["level"]):
        raise SeeError("$CA takes no argument but level.", "Type $CA or $CA(level).")
    if is_change(spec):
        raise SeeError(
            "$CA would add the last residual to every period's change in Y.", "Remove it: Y starts from its last value."
        )
    x = design.x
    if spec.completed:
        x = np.column_stack([evaluate(term.node, spec.completed) for term in design.terms])
        residuals = design.y.values - x @ fit.coef
    period = adjustment_period(spec, design.terms, ~np.isnan(residuals))
    fit.wants_completed = bool(np.isnan(residuals[~np.isnan(design.y.values)][-1]))
    weight = 1 - sum(fit.coef[place] for place in design.own_lags) if spec.arguments["CA"] else 1.0
    shift = float(weight * residuals[period])
    sensitivity = -weight * x[period]
    if spec.arguments["CA"]:
        sensitivity[list(design.own_lags)] -= residuals[period]
    fit.extra["adjustment"] = {"period": axis.label(period), "shift": shift}
    if not spec.has("TRY"):
        fit.reviews.append(partial(_review_adjustment, spec, design, fit, shift, period))
    return Coefficient(shift), sensitivity


def adjustment_period(spec: Spec, terms: list[Term], seen: Mask) -> int:
    """The period that $CA starts from, among those ``seen`` to have a residual."""
    if spec.within is not None:
        seen = seen & (np.arange(len(seen)) <= np.flatnonzero(spec.within)[-1])
    for period in np.flatnonzero(seen)[::-1].tolist():
        if not _has_own_dummy(spec, terms, period):
            return period
    raise SeeError("$CA finds no period without a dummy of its own to take the residual from.")


def _has_own_dummy(spec: Spec, terms: list[Term], period: int) -> bool:
    for term in terms:
        if isinstance(term.node, Calendar):
            own = term.node.kind == "span" and term.node.first == term.node.last == period - term.node.lag
        else:
            own = term.values[period] == 1 and np.nansum(np.abs(term.values)) == 1
            # A step that starts here goes on among the assumptions.
            own = own and 1 not in evaluate(term.node, Frame(spec.frame.table, spec.frame.problems))[period + 1 :][:1]
        if own:
            return True
    return False


def _review_adjustment(spec: Spec, design: Design, fit: Fit, shift: float, period: int, simulated: Scope) -> None:
    """Say what the shift does at the horizon, through Y's own lags but no other equation."""
    axis, key = spec.axis("CA"), spec.target.key
    known = spec.frame.column(key)
    effects = [0.0] * (int(np.flatnonzero(~np.isnan(known))[-1]) + 1)
    lags = [(float(fit.coef[place]), lag) for place, lag in design.own_lags.items()]
    while len(effects) < axis.size:
        effects.append(shift + sum(b * effects[-lag] for b, lag in lags if lag <= len(effects)))
    unshifted = solve(spec.left, design.scale.undo(minus(design.y.node, effects[-1])))
    without, forecast = float(evaluate(unshifted, simulated)[-1]), float(simulated.column(key)[-1])
    if not effects[-1] or not abs(without) > 0:
        return
    change = (forecast - without) / abs(without)
    effect = f"$CA, from the residual of {axis.label(period)}, moves {axis.labels[-1]} by {change:+.1%}"
    fit.remarks.append(f"{effect}.")
    if abs(change) > LARGE_ADJUSTMENT:
        damping = "Use $CA(level), or give" if lags and not spec.arguments["CA"] else "Give"
        spec.warn(f"{effect} for {spec.target.name}.", f"{damping} an unusual last period its own dummy.")


def _warn_if_explosive(spec: Spec, design: Design, coef: Array) -> None:
    lags = design.own_lags
    if sum(abs(coef[place]) for place in lags) <= 1 or max(lags.values()) > 400:
        return
    polynomial = np.zeros(max(lags.values()) + 1)
    polynomial[0] = 1
    np.subtract.at(polynomial, list(lags.values()), coef[list(lags)])
    if (largest := np.abs(np.roots(polynomial)).max()) > 1 + 1e-9:
        spec.warn(
            f"The lags of {spec.row.y.text} are explosive: a deviation grows by {largest - 1:.1%} every period.",
            "Add the driver that the lag stands in for, or model the change with dif. or grw.",
        )
