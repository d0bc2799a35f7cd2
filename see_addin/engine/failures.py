"""Tracing the holes in a simulation back to their causes."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from see_addin.engine.system import Projection, System
from see_addin.expressions.evaluate import Mask, explain
from see_addin.options.results import Rule
from see_addin.problems import Problems, listing
from see_addin.tables.table import Table


def report_failures(
    projection: Projection, table: Table, problems: Problems, excused: Collection[str] = (), context: str = ""
) -> None:
    """An error for each cause, none for what merely follows from one or from an ``excused`` variable.

    ``context`` opens each message, to name a scenario, say.
    """
    system, axis = projection.system, projection.axis
    missing = np.isnan(projection.values)
    failed = missing & system.computed
    loop_of = {key: loop for loop in system.loops for key in loop}
    wanted: dict[str, set[int]] = defaultdict(set)
    users: dict[str, dict[str, Rule]] = defaultdict(dict)
    caused = np.zeros_like(failed)  # by something other than the rule, or its loop, in that period
    failing = [key for key, row in system.index.items() if failed[row].any()]
    for key in failing:
        row, rule = system.index[key], system.rules[key]
        periods = np.flatnonzero(failed[row])
        for leaf in system.reads[key]:
            source, sources = system.index[leaf.key], periods - leaf.lag
            if sources[0] < 0:
                cause = f"{system.names[key]} in {axis.label(periods[0])} needs {leaf.name} before {axis.labels[0]}."
                problems.error(context + cause, "Start the simulation later, or add earlier periods.", rule.cell)
                caused[row, periods[sources < 0]] = True
            sources = sources[sources >= 0]
            sources = sources[missing[source, sources]]
            if not leaf.lag and key in loop_of and loop_of[key] is loop_of.get(leaf.key):
                sources = sources[~(system.circular[source, sources] & system.circular[row, sources])]
            caused[row, sources + leaf.lag] = True
            if leaf.key not in excused and (absent := sources[~system.computed[source, sources]].tolist()):
                wanted[leaf.key].update(absent)
                users[leaf.key][key] = rule
    for key, absent_in in wanted.items():
        if not _is_unreadable(table, key):
            _report_driver(system, table, key, sorted(absent_in), [*users[key].values()], problems, context)
    for key in failing:
        row = system.index[key]
        if (alone := failed[row] & ~caused[row] & ~system.circular[row]).any():
            cause, _ = explain(system.rules[key].expression, projection, _first(alone))
            when = axis.label(int(alone.argmax()))
            cause = f"The forecast of {system.names[key]} is not a finite number in {when}: {cause}."
            problems.error(context + cause, "Check the equation and its inputs in that period.", system.rules[key].cell)
    for loop in system.loops if failing else ():
        rows = [system.index[key] for key in loop]
        if (stuck := (failed & system.circular)[rows].any(axis=0) & ~caused[rows].any(axis=0)).any():
            members = sorted((system.rules[key] for key in loop), key=lambda rule: rule.cell)
            names = listing([member.variable.name for member in members])
            problems.error(
                f"{context}In {axis.label(int(stuck.argmax()))}, the loop of {names} "
                "does not converge: it has no solution, or no single one.",
                "Check that no equation merely restates another, and that a lag is not missing.",
                members[0].cell,
            )


def _first(mask: Mask) -> Mask:
    return np.arange(len(mask)) == mask.argmax()


def _is_unreadable(table: Table, key: str) -> bool:
    return key in table.series and bool(table.read(key)[1])


def _report_driver(
    system: System, table: Table, key: str, periods: list[int], users: list[Rule], problems: Problems, context: str
) -> None:
    name = system.names[key]
    rule = system.rules.get(key)
    if rule and not system.computed[system.index[key]].any() and periods[-1] > system.last_actual:
        return  # its rule was set aside for an error already reported
    if rule or periods[-1] <= system.last_actual:
        remedy = "Type the missing values on the data sheet."
    elif (~np.isnan(system.known[system.index[key], periods[0] :])).any():
        remedy = f"Type the missing values, or give {name} a model row with $IP for straight lines between those typed."
    else:
        remedy = f"Type values up to the horizon, or give {name} a model row with $TG(2%), $TL or $HOLD."
    needing = listing([user.variable.name for user in users])
    cause = f"{name} has no value in {system.axis.describe(periods)}, which the forecast of {needing} needs."
    problems.error(context + cause, remedy, table.cell_of(key, periods[0]) or users[0].cell)
