"""Warnings about numbers that can be worked out, but that a modeller would want to look at."""

import numpy as np

from see_addin.engine.estimation import Estimation
from see_addin.engine.history import history_rules, trailing_zeros
from see_addin.engine.system import Projection
from see_addin.expressions.evaluate import Scope, evaluate_any
from see_addin.expressions.functions import Array
from see_addin.options.results import Rule
from see_addin.problems import Problems
from see_addin.tables.table import Table

#: Published data are rounded, so an identity may miss them by this share.
IDENTITY_TOLERANCE = 0.005
#: A first forecast step is a jump if it lies outside the recent ones, and off their median both by this share
#: of the level and by so many times their median deviation.
JUMP, JUMP_DEVIATIONS = 0.1, 7
#: Thousands for units, give or take the series' own movement.
UNIT_SLIP = 300


def review_history(estimation: Estimation, problems: Problems) -> None:
    for frame in estimation.frames.values():
        own = [equation for equation in estimation.equations if equation.table is frame.table]
        for rule in history_rules(own).values():
            _check_identity(rule, frame, frame.table, problems)
    table = estimation.model.data
    used = {*estimation.history.columns, *(target.key for e in estimation.equations for target in e.targets)}
    for key in table.series if table.axis else ():
        if key in used:
            _check_units(table, key, problems)


def review_forecasts(estimation: Estimation, projection: Projection, problems: Problems) -> None:
    system, axis = projection.system, projection.axis
    for equation in estimation.equations:
        for review in equation.fit.reviews if equation.fit else ():
            review(projection)
        for rule in equation.fit.rules if equation.fit and equation.forecasts else ():
            row = system.index[rule.variable.key]
            values, computed = projection.values[row], system.computed[row]
            if not computed.any():
                if (start := trailing_zeros(values)) is not None and start > system.last_actual:
                    cause = f"{rule.variable.name} is typed as 0 from {axis.label(start)}, so its equation is not used."
                    problems.warn(cause, "Clear the zeros if they stand for blanks.", rule.cell)
                continue
            start = int(computed.argmax())
            past = values[:start][~np.isnan(values[:start])]
            negative = np.flatnonzero(computed & (values < -1e-9 * np.abs(values[start:]).max()))
            if len(negative) and len(past) and past.min() >= 0 < past.max():
                cause = f"The forecast of {rule.variable.name} turns negative in {axis.label(negative[0])}."
                remedy = "If it cannot be, estimate in logs ($DL or $SL), or put MAX(0, …) around an identity."
                problems.warn(cause, remedy, rule.cell)
            if equation.kind == "regression" and start > system.last_actual - 5 * axis.per_year:
                _check_jump(rule, values, start, projection, problems)


def _check_identity(rule: Rule, scope: Scope, table: Table, problems: Problems) -> None:
    key = rule.variable.key
    if key not in table.series:
        return
    typed, implied = table.read(key)[0], evaluate_any(rule.expression, scope)
    if object in (typed.dtype, implied.dtype):
        return
    size = np.maximum(np.abs(typed), np.fmax.reduce(np.abs(typed)) / 100)
    if len(off := np.flatnonzero(np.abs(typed - implied) > IDENTITY_TOLERANCE * size)):
        worst = off[np.abs(typed - implied)[off].argmax()]
        problems.warn(
            f"The identity for {rule.variable.name} disagrees with its data in {table.describe(off)}: "
            f"in {table.describe([worst])} it gives {implied[worst]:.6g}, and the data have {typed[worst]:.6g}.",
            "The data stand. Look for a missing item or a difference of units.",
            rule.cell,
        )


def _check_units(table: Table, key: str, problems: Problems) -> None:
    values = table.read(key)[0]
    periods = np.flatnonzero(np.abs(values) > 0)
    if len(periods) < 3 or values[periods].min() < 0 < values[periods].max():
        return  # a series that changes sign may come as near to zero as it likes
    steps = np.abs(np.diff(np.log(np.abs(values[periods]))))
    if steps.max() > np.log(UNIT_SLIP) and np.sort(steps)[(len(steps) - 1) // 2] < np.log(2):
        before, after = periods[steps.argmax()], periods[steps.argmax() + 1]
        problems.warn(
            f"{table.series[key].name} jumps about a thousandfold or more, from {values[before]:.6g} in "
            f"{table.describe([before])} to {values[after]:.6g} in {table.describe([after])}.",
            "Look for a change of units or a misread separator.",
            table.cell_of(key, int(after)),
        )


def _check_jump(rule: Rule, values: Array, start: int, projection: Projection, problems: Problems) -> None:
    """Seasons are compared with the same season a year before."""
    axis = projection.axis
    recent = values[max(0, start - 21 * axis.seasons if axis.frequency != "daily" else start - 400) : start + 1]
    if len(recent) <= axis.seasons or not np.fmin.reduce(recent[:-1]) > 0:
        return
    changes = recent[axis.seasons :] / recent[: -axis.seasons] - 1
    first, past = changes[-1], np.sort(changes[:-1][~np.isnan(changes[:-1])])
    if len(past) < 3 or past[0] <= first <= past[-1]:
        return
    usual = past[len(past) // 2]
    if abs(first - usual) > max(JUMP, JUMP_DEVIATIONS * np.sort(np.abs(past - usual))[len(past) // 2]):
        problems.warn(
            f"The forecast of {rule.variable.name} starts with a jump: {first:+.1%} from "
            f"{axis.label(start - axis.seasons)} to {axis.label(start)}, unlike any recent change.",
            "Add $CA to start from the last actual, or check the drivers in that period.",
            rule.cell,
        )
