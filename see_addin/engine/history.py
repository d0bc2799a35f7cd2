"""What counts as history: the last actual period, and the blanks that identities fill before it."""

from contextlib import suppress

import numpy as np

from see_addin.cells import key_of
from see_addin.engine.equations import Equation
from see_addin.engine.settings import Settings
from see_addin.engine.solver import Solver
from see_addin.engine.system import System
from see_addin.expressions.evaluate import Column, evaluate_any, explain, inputs_present, present
from see_addin.expressions.tree import variables
from see_addin.numerics.graphs import blocks, is_loop
from see_addin.options.results import Rule
from see_addin.problems import SeeError, listing
from see_addin.tables.frame import Frame

#: Regressions' Ys may end this many years apart before the last actual period must be given.
MOST_YEARS_APART = 5
_SAY_LAST_ACTUAL = "On a sheet named settings, type last actual in one cell and the period in the next."


def history_rules(equations: list[Equation]) -> dict[str, Rule]:
    fits = [equation.fit for equation in equations if equation.fills_history and equation.fit]
    return {rule.variable.key: rule for fit in fits for rule in fit.rules}


def sound_column(frame: Frame, key: str) -> Column:
    """A series' values, or none if it has faults; the frame has reported those."""
    with suppress(SeeError):
        return frame.column(key)
    return np.full(frame.size, np.nan)


def find_last_actual(equations: list[Equation], frame: Frame, settings: Settings) -> int:
    """``frame`` sees all periods."""
    axis = frame.axis
    assert axis
    if given := settings.period("last actual", axis):
        return given[1]
    regressions = [equation for equation in equations if equation.kind == "regression"]
    ends = _ends(regressions or equations, frame)
    rules = history_rules(equations)
    if any(target.key in rules for equation in regressions for target in equation.targets):
        filled = Frame(frame.table, frame.problems)
        fill_series(rules, filled)
        ends = _ends(regressions, filled) | ends
    if not ends:
        if any(present(sound_column(frame, target.key)).any() for e in regressions for target in e.targets):
            raise SeeError("It is not clear where history ends: no Y has two consecutive values.", _SAY_LAST_ACTUAL)
        inputs = [sound_column(frame, leaf.key) for rule in rules.values() for leaf in variables(rule.expression)]
        return min((end for values in inputs if (end := _end(values, frame)) is not None), default=0)
    for target in (target for equation in regressions for target in equation.targets):
        if (start := trailing_zeros(sound_column(frame, target.key))) is not None:
            raise SeeError(
                f"{target.name} is 0 from {axis.label(start)} to the horizon, and those zeros would count as history.",
                f"Clear them if they stand for blanks. If they are real: {_SAY_LAST_ACTUAL}",
                frame.table.cell_of(target.key, start),
            )
    early, late = min(ends, key=ends.__getitem__), max(ends, key=ends.__getitem__)
    if ends[late] - ends[early] > MOST_YEARS_APART * axis.per_year:
        raise SeeError(
            f"It is not clear where history ends: {early} has values to {axis.label(ends[early])}, "
            f"and {late} to {axis.label(ends[late])}.",
            _SAY_LAST_ACTUAL,
            frame.table.cell_of(key_of(late), ends[late]),
        )
    return ends[late]


def trailing_zeros(values: Column) -> int | None:
    """Where zeros start that run to the horizon, as from a sum dragged past the data. Not in a series with others."""
    zeros = np.flatnonzero(values == 0)
    only_there = len(zeros) > 1 and zeros[0] == len(values) - len(zeros) > 0
    return int(zeros[0]) if only_there else None


def _end(values: Column, frame: Frame) -> int | None:
    """The latest period that ends two consecutive values or, in a five-yearly table, two neighbouring ones."""
    have = present(values)
    if (pairs := have[1:] & have[:-1]).any():
        return int(np.flatnonzero(pairs)[-1]) + 1
    on_sheet = np.flatnonzero([slot is not None for slot in frame.table.slots])
    ends = on_sheet[1:][have[on_sheet[1:]] & have[on_sheet[:-1]]]
    return int(ends[-1]) if len(ends) and (np.diff(on_sheet) > 1).all() else None


def _ends(equations: list[Equation], frame: Frame) -> dict[str, int]:
    columns = {target.name: sound_column(frame, target.key) for equation in equations for target in equation.targets}
    return {name: end for name, values in columns.items() if (end := _end(values, frame)) is not None}


def fill_series(rules: dict[str, Rule], frame: Frame) -> None:
    """Fill the blanks of history from actuals alone. What cannot be worked out stays blank."""
    assert frame.axis
    names = {leaf.key: leaf.name for rule in rules.values() for leaf in (rule.variable, *variables(rule.expression))}
    if not names:
        return
    known = np.array([sound_column(frame, key) for key in names])
    last = frame.size - 1 if frame.last is None else frame.last
    blank = np.isnan(known) & np.array([key in rules for key in names])[:, None] & (np.arange(frame.size) <= last)
    filled = Solver(System(frame.axis, last, names, rules, known, blank)).project()
    frame.columns.update({key: filled.column(key) for key in rules if key in frame.columns})


def fill_cases(rules: dict[str, Rule], frame: Frame) -> None:
    """On a case table an identity makes a column, or fills its blanks."""
    needs = {key: [leaf.key for leaf in variables(rule.expression)] for key, rule in rules.items()}
    for block in blocks(needs):
        rule = rules[block[0]]
        with frame.problems.at(rule.cell):
            if is_loop(block, needs):
                names = listing([rules[key].variable.name for key in block])
                raise SeeError(f"The identities for {names} are circular.", "A table of cases cannot solve loops.")
            typed, values = frame.column(block[0]), evaluate_any(rule.expression, frame)
            if (broken := ~present(typed) & ~present(values) & inputs_present(rule.expression, frame)).any():
                cause, places = explain(rule.expression, frame, broken)
                raise SeeError(f"In {frame.table.describe(np.flatnonzero(places))}, {cause}.", "Guard it with IF.")
            if present(typed).any() and typed.dtype != values.dtype:
                raise SeeError(f"{rule.variable.name} would mix text and numbers.", "Give the identity a new name.")
            frame.columns[block[0]] = np.where(present(typed), typed, values) if present(typed).any() else values
