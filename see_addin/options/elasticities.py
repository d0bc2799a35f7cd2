"""A linear equation's elasticities, at the sample's means."""

import numpy as np

from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Call, Node, as_change, is_call, lag_between, variables
from see_addin.options.design import Design, Term
from see_addin.options.scales import has_level, is_binary
from see_addin.options.spec import Spec


def elasticities(spec: Spec, design: Design, coef: Array) -> tuple[Array, Array]:
    """Short and long run, for each term; NaN where one has no meaning.

    The long run lets Y's own lags work out, and adds up a driver's lags on the line of its first.
    """
    y_response, y_change = _response(design, design.y)
    if design.scale.ceiling:
        mean = _mean(design, evaluate(spec.left, spec.frame))
        y_response = 1 / (1 - mean / design.scale.ceiling)
    responses = [_response(design, term) for term in design.terms]
    short = coef * [response if change == y_change else np.nan for response, change in responses]
    short /= y_response or np.nan
    short[list(design.own_lags)] = np.nan
    long = short.copy()
    for place, term in enumerate(design.terms):
        for later in range(place + 1, len(short)) if not np.isnan(long[place]) else ():
            if lag_between(term.node, design.terms[later].node) is not None:
                long[place] += long[later]
                long[later] = np.nan
    persistence = sum(coef[place] for place in design.own_lags)
    return short, long / (1 - persistence if persistence < 1 else np.nan)


def _mean(design: Design, values: Array) -> float:
    weights = None if design.weights is None else design.weights[design.used]
    return float(np.average(values[design.used], weights=weights))


def _log_response(node: Node) -> float:
    if isinstance(node, Call) and is_call(node, "LN", "LOG10") and has_level(node.args[0]):
        return 1.0 if node.function == "LN" else 1 / float(np.log(10))
    return np.nan


def _response(design: Design, term: Term) -> tuple[float, bool]:
    """How far a term moves when its variable rises by a factor of e, and whether it is a change over time."""
    node = term.node
    if not variables(node) or is_binary(term.values):
        return np.nan, False
    if change := as_change(node):
        return 100.0 if change[0] == "grw" else _log_response(change[1]), True
    if is_call(node, "LN", "LOG10") or not has_level(node):
        return _log_response(node), False
    return _mean(design, term.values), False
