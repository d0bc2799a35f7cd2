"""What $AUTO works on: Y and its drivers, in logs where they allow it, as the numerics want them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from see_addin.expressions.evaluate import Mask, evaluate, present
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Calendar, Category, Node, as_change, call, difference, is_call, lagged, variables
from see_addin.numerics.averaging import History, Index, Parameters
from see_addin.options import sample
from see_addin.options.base import Entry
from see_addin.options.design import Term, expand_categories, fixed_values, read_terms, refuse_empty_terms
from see_addin.options.scales import has_level
from see_addin.options.spec import Spec, located
from see_addin.periods import Axis
from see_addin.problems import Problem, SeeError


class Driver(NamedTuple):
    name: str
    step: Node  # what its coefficient multiplies in a period's change of Y
    logged: bool
    fixed: float | None
    entry: Entry


@dataclass
class Series:
    """``history`` has Y less the effects that $FIX imposes, over ``unit``, and the other drivers over ``units``."""

    axis: Axis
    observed: Array  # Y as typed
    logged: bool  # the rule takes its log
    in_logs: bool  # that, or it is typed as a log
    is_change: bool  # Y is a dif. or grw.
    floored: bool  # Y has been zero, and never less
    drivers: list[Driver]
    left_out: list[str]
    used: Mask
    origin: int  # the period of Y's last value
    history: History
    unit: float
    units: Array

    def advance(self, left: Node, step: Node) -> Node:
        """Y, given its change in the estimated scale."""
        if self.is_change:
            return step
        before = lagged(left, 1)
        value = call("*", before, call("EXP", step)) if self.logged else call("+", before, step)
        return call("MAX", 0, value) if self.floored else value

    def next(self, before: Array, step: Array) -> Array:
        """The same on numbers."""
        if self.is_change:
            return step
        value = before * np.exp(step) if self.logged else before + step
        return np.maximum(value, 0) if self.floored else value

    def slopes(self, own: Parameters) -> list[float]:
        """One for each driver, in the data's units."""
        estimated = iter((own.slopes * self.unit / self.units).tolist())
        return [next(estimated) if driver.fixed is None else driver.fixed for driver in self.drivers]


def read_series(spec: Spec) -> Series:
    axis, fixed = spec.axis("AUTO"), fixed_values(spec)
    with located(spec.row.y.cell):
        observed = evaluate(spec.left, spec.frame)
    typed = read_terms(spec)
    terms = [term for term in typed if term.entry in fixed or not _is_built_in(spec, axis, term)]
    left_out = [term.name for term in typed if not any(term is kept for kept in terms)]
    columns = [(term.node, term.values, term.entry.cell) for term in terms if term.entry]
    used = sample.usable(spec, [(spec.left, observed, spec.row.y.cell), *columns], sample.wanted(spec))
    if not used.any():
        raise too_few(spec, used)
    seen = axis.size if spec.within is None else np.flatnonzero(spec.within)[-1] + 1
    origin = int(np.flatnonzero(present(observed[:seen]))[-1])
    read = used | (np.arange(axis.size) == origin)

    is_change = as_change(spec.left) is not None
    logged = not is_change and has_level(spec.left) and bool((observed[read] > 0).all())
    in_logs = logged or not (is_change or has_level(spec.left))
    terms = expand_categories([_in_logs(term, read) if in_logs else term for term in terms], used)
    free = [term for term in terms if term.entry not in fixed]
    _refuse_constant_terms(spec, free, used)

    y = np.log(observed[used]) if logged else observed[used]
    y = y - sum(fixed[term.entry] * term.values[used] for term in terms if term.entry in fixed)
    x = np.array([term.values[used] for term in free]).reshape(len(free), len(y)).T
    dummies = ((x == 0) | (x == 1)).all(axis=0)
    times = np.flatnonzero(used)
    if is_change:
        y, x, times = _summed(y, x, times, axis.seasons)
    unit = 1.0 if in_logs else float(np.abs(y).max()) or 1.0
    units = np.where([in_logs and is_call(term.node, "LN") for term in free], 1.0, np.abs(x).max(axis=0))
    season = (axis.start + times) % axis.seasons
    history = History(y / unit, x / units, dummies, times, season, axis.seasons, axis.per_year)
    drivers = [
        Driver(
            term.name,
            term.node if is_change else difference(term.node),
            in_logs and is_call(term.node, "LN"),
            fixed.get(term.entry),
            term.entry,
        )
        for term in terms
        if term.entry
    ]
    floored = not (is_change or in_logs) and not (observed[: origin + 1] < 0).any()
    return Series(
        axis, observed, logged, in_logs, is_change, floored, drivers, left_out, used, origin, history, unit, units
    )


def _summed(y: Array, x: Array, times: Index, seasons: int) -> tuple[Array, Array, Index]:
    """Changes as levels. A gap is closed up by whole years, and what is left of it changes at the mean rate."""
    spans = np.append(0, (np.diff(times) - 1) % seasons + 1)
    steps = np.column_stack([y, x])
    levels = (steps + np.outer(np.maximum(spans - 1, 0), steps.mean(axis=0))).cumsum(axis=0)
    return levels[:, 0], levels[:, 1:], times[0] + spans.cumsum()


def too_few(spec: Spec, used: Mask) -> SeeError:
    span = f" ({sample.describe(spec, used)})" if used.any() else ""
    return SeeError(
        f"There are too few observations of {spec.row.y.text} for $AUTO: {used.sum()}{span}.",
        "Add history, widen the sample, or drop terms.",
        spec.row.y.cell,
    )


def _is_built_in(spec: Spec, axis: Axis, term: Term) -> bool:
    """Whether it is a trend, a season or Y's own past, which the members allow for themselves."""
    if isinstance(term.node, Calendar):
        return term.node.kind in ("time", "trend") or (term.node.kind == "season" and axis.seasons > 1)
    leaves = variables(term.node)
    own = [leaf for leaf in leaves if leaf.key == spec.target.key]
    if not own or not {leaf.key for leaf in leaves} <= {leaf.key for leaf in variables(spec.left)}:
        return False
    if not all(leaf.lag for leaf in own):
        assert term.entry
        raise SeeError(f"{term.name} is Y itself.", "Clear this cell: $AUTO uses Y's past unasked.", term.entry.cell)
    return True


def _in_logs(term: Term, read: Mask) -> Term:
    if isinstance(term.node, Category) or not has_level(term.node) or (term.values[read] <= 0).any():
        return term
    return term._replace(node=call("LN", term.node), values=np.log(np.where(term.values > 0, term.values, np.nan)))


def _refuse_constant_terms(spec: Spec, terms: list[Term], used: Mask) -> None:
    if used.sum() < 3:
        raise too_few(spec, used)
    remedy = "Remove it, or impose its coefficient with $FIX."
    refuse_empty_terms(spec, [term for term in terms if not variables(term.node)], used)
    errors = [
        Problem(
            "error", f"{term.name} never varies in the sample, {sample.describe(spec, used)}.", remedy, term.entry.cell
        )
        for term in terms
        if term.entry and not np.ptp(term.values[used])
    ]
    spec.frame.problems.refuse(errors)
