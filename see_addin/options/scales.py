"""The scale that a regression is estimated in: levels, logs or log-odds."""

from typing import NamedTuple

import numpy as np

from see_addin.expressions.evaluate import Column, present
from see_addin.expressions.functions import FUNCTIONS, Array
from see_addin.expressions.solve import log_odds, logistic
from see_addin.expressions.tree import Call, Node, call, is_call, variables
from see_addin.options.base import Option
from see_addin.options.spec import Spec
from see_addin.problems import SeeError

SCALES = ("DL", "SL", "LT")

OPTIONS = [
    Option(
        "DL",
        "$DL",
        "Double log: natural logs of Y and of each X. Dummies, 0/1 series, TIME, TREND and terms typed "
        "with LN stay as they are.",
        excludes=SCALES,
    ),
    Option("SL", "$SL", "Semi-log: the natural log of Y alone.", excludes=SCALES),
    Option("LT", "$LT(K)", "Logistic: fits LN(Y/(K-Y)), with the ceiling K = 1 unless given.", (0, 1), excludes=SCALES),
]


class Scale(NamedTuple):
    logged: bool = False
    ceiling: float | None = None

    def apply(self, node: Node) -> Node:
        return call("LN", node) if self.logged else log_odds(node, self.ceiling) if self.ceiling else node

    def undo(self, node: Node) -> Node:
        return call("EXP", node) if self.logged else logistic(node, self.ceiling) if self.ceiling else node

    def undo_values(self, values: Array) -> Array:
        return np.exp(values) if self.logged else self.ceiling / (1 + np.exp(-values)) if self.ceiling else values


def scale_of_y(spec: Spec) -> Scale:
    if spec.has("LT"):
        ceiling = spec.number(spec.arguments["LT"][0], "LT") if spec.arguments["LT"] else 1.0
        if ceiling <= 0:
            raise SeeError("The ceiling of $LT must be above zero.")
        return Scale(ceiling=ceiling)
    return Scale(logged=(spec.has("DL") or spec.has("SL")) and has_level(spec.left))


def has_level(node: Node) -> bool:
    """Whether it is made of variables, and not typed with a log."""
    return bool(variables(node)) and not _has_log(node)


def _has_log(node: Node) -> bool:
    """A log that only decides a condition does not count."""
    if not isinstance(node, Call) or FUNCTIONS[node.function].logical:
        return False
    return is_call(node, "LN", "LOG10") or any(map(_has_log, node.args[node.function == "IF" :]))


def is_binary(values: Column) -> bool:
    return bool((values == 0).any() and ((values == 0) | (values == 1) | ~present(values)).all())


def takes_log(spec: Spec, node: Node, values: Column) -> bool:
    """Whether $DL logs this X."""
    return spec.has("DL") and has_level(node) and not is_binary(values)
