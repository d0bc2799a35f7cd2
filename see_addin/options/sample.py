"""Which periods or cases a row is estimated on, and how much each counts."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from see_addin.cells import Cell
from see_addin.expressions.evaluate import Column, Mask, evaluate, explain, inputs_present, present
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Node, variables
from see_addin.options.base import MANY, Option
from see_addin.options.spec import Spec
from see_addin.problems import Problem, SeeError, count

#: What every estimated method accepts.
SAMPLING = ("SAMPLE", "WHERE", "DATA", "TRY", "KEEP")

OPTIONS = [
    Option("SAMPLE", "$SAMPLE(1995..2019)", "Estimate on these periods only; several spans may be listed.", (1, MANY)),
    Option("WHERE", "$WHERE(AGE>17)", "Estimate on the periods or cases where this holds.", (1, 1)),
    Option("WEIGHT", "$WEIGHT(n)", "Frequency weights: a case counts n times.", (1, 1)),
    Option("DATA", "$DATA(survey)", "Use the table of cases on that sheet.", (1, 1)),
    Option("TRY", "$TRY", "Estimate and report, but do not simulate: a rival to another row's equation."),
    Option("KEEP", "$KEEP", "Values typed in later periods stand in place of the equation's."),
]


def wanted(spec: Spec) -> Mask:
    """The history that $SAMPLE, $WHERE and cross-validation leave, whether or not it has values."""
    frame = spec.frame
    chosen = np.full(frame.size, not spec.has("SAMPLE"))
    for text in spec.arguments.get("SAMPLE", ()):
        first, last = spec.axis("SAMPLE").span(text)
        chosen[max(first, 0) : max(last + 1, 0)] = True
    if frame.last is not None:
        chosen[frame.last + 1 :] = False
    if spec.has("WHERE"):
        holds = evaluate(spec.parse(spec.arguments["WHERE"][0]), frame)
        known = ~np.isnan(holds)
        inside = np.logical_or.accumulate(known) & np.logical_or.accumulate(known[::-1])[::-1] if frame.axis else True
        if len(unknown := np.flatnonzero(chosen & ~known & inside)):
            cause = f"The sample for {spec.row.y.text} leaves out {frame.table.describe(unknown)}"
            spec.warn(f"{cause}, where the condition of $WHERE has no value.", "Fill in the data.")
        chosen &= known & (holds != 0)
    return chosen if spec.within is None else chosen & spec.within


def usable(spec: Spec, columns: Sequence[tuple[Node, Column, Cell]], chosen: Mask) -> Mask:
    """Those of the chosen places where every column has a value. The first column is Y's.

    A value that is lacking although its inputs are there, such as the log of zero, is an error.
    """
    frame = spec.frame
    have = [present(values) for _, values, _ in columns]
    complete = chosen & reduce(np.logical_and, have)
    if (complete == chosen).all():
        return complete
    expected = [
        has if has[chosen].all() else has | inputs_present(node, frame) for (node, _, _), has in zip(columns, have)
    ]
    used = chosen & reduce(np.logical_and, expected)
    errors = []
    for (node, _, cell), has in zip(columns, have) if (used != complete).any() else ():
        if (broken := used & ~has).any():
            cause, places = explain(node, frame, broken)
            remedy = "Correct the data, change the term, or leave those out with $SAMPLE or $WHERE."
            errors.append(
                Problem("error", f"In {frame.table.describe(np.flatnonzero(places))}, {cause}.", remedy, cell)
            )
    frame.problems.refuse(errors)
    _warn_of_dropped(spec, chosen, used, have[0], max((v.lag for c in columns for v in variables(c[0])), default=0))
    return used


def _warn_of_dropped(spec: Spec, chosen: Mask, used: Mask, has_y: Mask, longest_lag: int) -> None:
    """Series may start and end apart, but a hole, or less than was asked for, deserves a word."""
    table = spec.frame.table
    dropped = np.flatnonzero(chosen & ~used & (has_y if table.axis is None else True))
    if table.axis and used.any():
        first, last = np.flatnonzero(used)[[0, -1]]
        if spec.has("SAMPLE") and not any(text.startswith("..") for text in spec.arguments["SAMPLE"]):
            first, last = int(has_y.argmax()) + longest_lag + spec.has("GS"), np.flatnonzero(has_y)[-1]
        dropped = np.array([t for t in dropped.tolist() if first <= t <= last and table.slots[t] is not None], int)
    if len(dropped) and used.any():
        spec.warn(
            f"The sample for {spec.row.y.text} leaves out {table.describe(dropped)}, where a term has no value.",
            "Fill in the data, or choose the sample with $SAMPLE or $WHERE.",
        )


def weights(spec: Spec, used: Mask) -> Array | None:
    """Each place's $WEIGHT. Those that weigh nothing are taken out of ``used``."""
    if not spec.has("WEIGHT"):
        return None
    text = spec.arguments["WEIGHT"][0]
    values = evaluate(spec.parse(text), spec.frame)
    if (bad := used & ~(values >= 0)).any():
        raise SeeError(f"The weight {text} is missing or negative in {spec.frame.table.describe(np.flatnonzero(bad))}.")
    used &= values > 0
    if (values[used] % 1).any():
        spec.warn(
            f"The weights {text} are not whole numbers, and their sum, {values[used].sum():.6g}, is taken as n.",
            "For survey weights, scale them to add up to the number of cases, and add $ROBUST.",
        )
    return values


def groups(spec: Spec, text: str, used: Mask) -> NDArray[np.intp]:
    """For each used place, the number from 0 of its group by a column of ids."""
    ids = spec.frame.levels(spec.parse(text))
    if (lacking := used & ~present(ids)).any():
        raise SeeError(f"{text} has no value in {spec.frame.table.describe(np.flatnonzero(lacking))}.")
    return np.unique(ids[used], return_inverse=True)[1]


def clusters(spec: Spec, used: Mask) -> NDArray[np.intp] | None:
    if not spec.has("CLUSTER"):
        return None
    numbers = groups(spec, spec.arguments["CLUSTER"][0], used)
    if not numbers.any():
        raise SeeError(f"$CLUSTER needs several groups, and {spec.arguments['CLUSTER'][0]} has one value.")
    return numbers


def describe(spec: Spec, used: Mask) -> str:
    """For the Sample column."""
    axis = spec.frame.axis
    return axis.describe(np.flatnonzero(used).tolist()) if axis else count(int(used.sum()), "case")
