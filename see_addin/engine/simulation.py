"""Simulation: deciding where each equation takes over from the data, and solving."""

import numpy as np

from see_addin.engine.estimation import Estimation
from see_addin.engine.failures import report_failures
from see_addin.engine.history import sound_column
from see_addin.engine.solver import Solver
from see_addin.engine.system import Projection, System
from see_addin.expressions.evaluate import Mask
from see_addin.expressions.tree import variables
from see_addin.options.results import Rule
from see_addin.problems import Problems, SeeError
from see_addin.tables.frame import Frame
from see_addin.tables.table import Table


def simulate(estimation: Estimation, problems: Problems) -> Projection:
    """The base run. Rows that failed earlier are passed over, so that the others' errors show as well."""
    system = build_system(estimation, problems)
    projection = Solver(system).project()
    failed = {target.key for e in estimation.equations if e.fit is None for target in e.targets}
    report_failures(projection, estimation.model.data, problems, failed)
    return projection


def build_system(estimation: Estimation, problems: Problems) -> System:
    table, history, settings = estimation.model.data, estimation.history, estimation.model.settings
    axis, last = table.axis, estimation.last_actual
    assert axis and last is not None
    own = [equation for equation in estimation.equations if equation.table is table]
    rules = {rule.variable.key: rule for e in own if e.forecasts and e.fit for rule in e.fit.rules}
    names = {target.key: target.name for equation in own for target in equation.targets if equation.spec}
    names |= {leaf.key: leaf.name for rule in rules.values() for leaf in variables(rule.expression)}
    names |= {key: table.series[key].name for key in history.columns if key in table.series}
    typed = Frame(table, problems)
    known = np.array([sound_column(typed, key) for key in names]).reshape(len(names), axis.size)
    known[:, : last + 1] = np.array([sound_column(history, key) for key in names]).reshape(known.shape)[:, : last + 1]
    start, static = None, False
    with problems.at(None):
        start = settings.period("simulate from", axis)
        static = settings.choice("mode", "dynamic", "static") == "static"
    computed = np.zeros(known.shape, bool)
    for row, key in enumerate(names):
        if key in rules:
            with problems.at(None):
                computed[row] = _applies(rules[key], ~np.isnan(known[row]), table, last, start and start[0])
    return System(axis, last, names, rules, known, computed, static)


def _applies(rule: Rule, has: Mask, table: Table, last: int, simulate_from: int | None) -> Mask:
    """From where the values stop: history, and assumptions that run on from it unbroken."""
    periods = np.arange(len(has))
    if rule.fills_gaps:
        return ~has & (periods > has.argmax())
    history = np.flatnonzero(has[: last + 1])
    end = int(history[-1]) if len(history) else last
    while last <= end < len(has) - 1 and has[end + 1]:
        end += 1
    further = np.flatnonzero(has & (periods > end))
    if len(further) and not rule.keeps_typed:
        raise SeeError(
            f"{rule.variable.name} has a typed value in {table.describe(further)}, after its equation at {rule.cell} "
            f"has taken over in {table.describe([end + 1])}.",
            "Clear it; or add $KEEP to the row to use it; or use $IP for straight lines to it.",
            table.cell_of(rule.variable.key, int(further[0])),
        )
    applies = periods >= min(end + 1, len(has) if simulate_from is None else simulate_from)
    return applies & ~(has & (periods > last)) if rule.keeps_typed else applies
