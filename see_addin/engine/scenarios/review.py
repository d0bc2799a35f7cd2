"""Warnings of a solved scenario that is unlikely to be what was meant."""

import numpy as np

from see_addin.engine.estimation import Estimation
from see_addin.engine.scenarios.changes import Scenario, identities
from see_addin.engine.scenarios.values import whole_of
from see_addin.engine.system import Projection, System
from see_addin.expressions.evaluate import Mask, evaluate
from see_addin.problems import Problems, listing


def review_scenario(
    scenario: Scenario, run: Projection, parent: Projection, base: System, estimation: Estimation, problems: Problems
) -> None:
    """Only the model's own variables are looked at, and not the scenario's workings."""
    system, name = run.system, scenario.name
    names, before = list(base.names.values()), parent.values[: len(base.names)]
    parent_name = "the run that it is based on" if scenario.parent else "the base run"
    now = run.values[: len(before)]

    def warn(found: Mask, cause: str, remedy: str) -> None:
        if len(rows := np.flatnonzero(found.any(axis=1))):
            places = listing([f"{names[row]} in {run.axis.label(found[row].argmax())}" for row in rows])
            problems.warn(f"In {name}, {cause}: {places}.", remedy, scenario.cell)

    if np.allclose(now, before, rtol=1e-11, atol=0, equal_nan=True):
        cause = f"{name} changes nothing: its results are the same as in {parent_name}."
        problems.warn(cause, "Check its variables, periods and values.", scenario.cell)
    negative = now < -1e-9 * np.fmax.reduce(np.abs(before), axis=1)[:, None]
    warn(
        negative & ~(before < 0).any(axis=1, keepdims=True),
        f"what is never negative in {parent_name} turns so",
        "If it cannot be, ask for less, or use MAX(0, …).",
    )
    wholes = np.array([whole_of(key, parent, estimation.model.data) for key in base.names])
    warn(now > wholes[:, None] * (1 + 1e-9), "a share passes its whole", "If it cannot, ask for less, or use reach.")
    stuck = np.zeros(now.shape, bool)
    for key in identities(estimation) & base.rules.keys():
        row, rule = system.index[key], base.rules[key]
        if (typed := ~system.computed[row])[system.last_actual + 1 :].any() and not rule.keeps_typed:
            paths = evaluate(rule.expression, run), evaluate(rule.expression, parent)
            stuck[row] = typed & ~np.isclose(*paths, rtol=1e-9, atol=0, equal_nan=True)
    warn(
        stuck,
        "a typed value keeps an identity from following its inputs",
        "Clear its values after the last actual on the data sheet; or, if they are to stand, add $KEEP to its row.",
    )
