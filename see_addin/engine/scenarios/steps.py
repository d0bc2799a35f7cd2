"""A variable's steps: its expression in each period, or None where its known value stands."""

from collections.abc import Callable
from itertools import groupby

from see_addin.expressions.tree import Calendar, Interpolated, Node, Variable, call, walk
from see_addin.periods import Axis

Steps = list[Node | None]


def reads_own(steps: Steps, key: str, lags: bool = True) -> bool:
    """Whether they read the variable's values in other periods: those of $IP and, if asked, its lags."""
    leaves = (leaf for step, _ in groupby(steps) if step for leaf in walk(step))
    return any(
        isinstance(leaf, Interpolated) or (lags and isinstance(leaf, Variable) and leaf.key == key and leaf.lag)
        for leaf in leaves
    )


def mapped(steps: Steps, change: Callable[[Node], Node]) -> Steps:
    return [new for step, run in groupby(steps) for new in [step and change(step)] * len(list(run))]


def joined(steps: Steps, axis: Axis) -> Node:
    """One expression for all periods."""
    applying = ((period, step) for period, step in enumerate(steps) if step)
    return _halved([next(run) for _, run in groupby(applying, lambda piece: piece[1])], axis)


def _halved(pieces: list[tuple[int, Node]], axis: Axis) -> Node:
    """Each piece comes with the period from which it applies. Halving keeps the tree shallow."""
    if len(pieces) == 1:
        return pieces[0][1]
    middle = len(pieces) // 2
    start = pieces[middle][0]
    later = Calendar("span", f"dum.{axis.label(start)}..", start, axis.size)
    return call("IF", later, _halved(pieces[middle:], axis), _halved(pieces[:middle], axis))
