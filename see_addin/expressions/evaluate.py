"""The value of a tree in every period or case at once."""

from functools import reduce
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from see_addin.cells import key_of
from see_addin.expressions.functions import FUNCTIONS, Array
from see_addin.expressions.render import to_text
from see_addin.expressions.tree import Calendar, Call, Category, Interpolated, Node, Text, Variable, variables
from see_addin.periods import Axis
from see_addin.problems import SeeError

#: Floats with NaN for what is missing, or labels (dtype object) with None.
Column = NDArray[Any]
Mask = NDArray[np.bool_]


class Scope(Protocol):
    @property
    def axis(self) -> Axis | None: ...

    @property
    def size(self) -> int: ...

    def column(self, key: str) -> Column: ...


def evaluate(node: Node, scope: Scope) -> Array:
    """Numbers, with NaN where an input is missing or Excel would give an error."""
    return _numbers(node, evaluate_any(node, scope))


def evaluate_any(node: Node, scope: Scope) -> Column:
    """Numbers or labels. For a plain variable this is a view of the data, which cannot be written to."""
    if type(node) is Variable and not node.lag:
        view = scope.column(node.key).view()
        view.flags.writeable = False
        return view
    with np.errstate(all="ignore"):
        values = _value(node, scope)
    return values if values.dtype == object else np.where(np.isinf(values), np.nan, values)


def present(column: Column) -> Mask:
    return np.not_equal(column, np.array(None)) if column.dtype == object else ~np.isnan(column)


def inputs_present(node: Node, scope: Scope) -> Mask:
    """Where every variable of the tree has a value. A NaN there is a fault, not missing data."""
    found = np.ones(scope.size, bool)
    for variable in set(variables(node)):
        found &= present(_value(variable, scope))
    return found


def explain(node: Node, scope: Scope, where: Mask) -> tuple[str, Mask]:
    """Why a tree has no value at some of these places although its inputs have, and at which."""
    if isinstance(node, Call):
        values = [evaluate_any(arg, scope) for arg in node.args]
        for number, (arg, value) in enumerate(zip(node.args, values)):
            failing = where & ~present(value)
            if node.function == "IF" and number:
                failing &= (values[0] != 0) == (number == 1)
            if failing.any():
                return explain(arg, scope, failing)
        last = to_text(node.args[-1])
        causes = {
            "LN": f"{last} is zero or less under a log",
            "LOG10": f"{last} is zero or less under a log",
            "SQRT": f"{last} is negative under a square root",
            "/": f"the divisor {last} is zero",
            "^": f"{to_text(node)} is too large, or a fractional power of a negative number",
        }
        return causes.get(node.function, f"{to_text(node)[:80]} is out of range"), where
    return f"{to_text(node)} has no value", where


def _numbers(node: Node, values: Column) -> Array:
    if values.dtype == object:
        raise SeeError(f"{to_text(node)} is text, where a number is needed.", 'Compare it, as in JOB="Researcher".')
    return values


def _value(node: Node, scope: Scope) -> Column:
    if type(node) is Variable:
        column = scope.column(node.key)
        if not node.lag:
            return column
        lag = min(node.lag, scope.size)
        return np.concatenate([np.full(lag, np.nan), column[: scope.size - lag]])
    if isinstance(node, Call):
        return _call(node, [_value(arg, scope) for arg in node.args])
    if isinstance(node, Calendar):
        assert scope.axis
        return calendar_values(node, scope.axis)
    if isinstance(node, Interpolated):
        known = scope.column(node.variable.key)[list(node.anchors)]
        return np.interp(np.arange(scope.size), node.anchors, known, left=np.nan)
    if isinstance(node, Category):
        raise SeeError("cat. stands for several terms, and one number is needed here.")
    assert not isinstance(node, Variable)
    return np.full(scope.size, node.value, dtype=object if isinstance(node, Text) else float)


def _call(node: Call, args: list[Column]) -> Column:
    textual = [arg.dtype == object for arg in args]
    if node.function in ("=", "<>") and all(textual):
        keys = {label: key_of(label) for arg in args for label in set(arg) if label is not None}
        same = np.array([keys.get(left) == keys.get(right) for left, right in zip(*args)], bool)
        return np.where(present(args[0]) & present(args[1]), same == (node.function == "="), np.nan)
    if node.function == "IF" and textual == [False, True, True]:
        return np.where(np.isnan(args[0]), np.array(None), np.where(args[0] != 0, args[1], args[2]))
    numbers = [_numbers(arg, values) for arg, values in zip(node.args, args)]
    function = FUNCTIONS[node.function]
    return reduce(function.apply, numbers) if function.folds else function.apply(*numbers)


def calendar_values(node: Calendar, axis: Axis) -> Array:
    periods = np.arange(axis.size) - node.lag
    if node.kind == "trend":
        return (periods + 1).astype(float)
    if node.kind == "time":
        return np.array([axis.year(period) for period in periods.tolist()], float)
    if node.kind == "season":
        periods = np.array([axis.month(period) for period in periods.tolist()])
    return ((node.first <= periods) & (periods <= node.last)).astype(float)
