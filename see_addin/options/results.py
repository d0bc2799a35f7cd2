"""What a method hands back. The engine and the sheets read this, and know no option code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from see_addin.cells import Cell, Value
from see_addin.expressions.evaluate import Column, Mask, Scope
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Coefficient, Node, Variable

#: Always in a fit's JSON, as null where they do not apply.
STATISTICS = (
    *("n", "r2", "adj_r2", "sd", "dw", "dh", "rho", "df", "f", "rss"),
    *("loglik", "pseudo_r2", "cv_rmse", "cv_logloss", "cv_accuracy"),
)


@dataclass(frozen=True)
class Rule:
    """``variable = expression``, in the periods after the variable's values stop."""

    variable: Variable
    expression: Node
    cell: Cell
    keeps_typed: bool = False  # values typed further out stand
    fills_gaps: bool = False  # it applies between typed values too, and never replaces them
    #: Rules with the same text here are shares or parts of one whole.
    family: str = ""


@dataclass(frozen=True)
class Noise:
    """What is uncertain in an equation. The coefficients' covariance is ``root @ root.T``."""

    coefficients: Sequence[Coefficient]
    root: Array
    shock: Coefficient
    sd: float
    residuals: Array  # in every period; NaN outside the sample
    #: For a shock that accumulates: the standard deviation of its sum after 1, 2, ... forecast periods.
    spread: Array | None = None


class Classes(NamedTuple):
    """The outcomes of a fit that gives probabilities. Arrays are outcomes × periods or table rows, NaN where unknown.

    A case that takes several rows stands on its first, here and in ``Fit.used`` and ``Spec.within``.
    """

    labels: Sequence[str]
    observed: Array  # 0 or 1, or shares
    probabilities: Array


class Plot(NamedTuple):
    """Chart a report whose headers, after the first, are x values and whose rows are series."""

    kind: Literal["line", "scatter", "column"] = "line"
    x_title: str = ""
    y_title: str = ""


@dataclass
class Report:
    """A table for see.estimates. Each row starts with its label; NaN is shown as a blank.

    ``formats`` are Excel number formats for the columns after the first; the last one repeats, and an empty
    one is chosen to suit each number.
    """

    title: str
    headers: Sequence[Value]
    rows: Sequence[Sequence[Value | int]]
    formats: Sequence[str] = ("",)
    note: str = ""
    plot: Plot | None = None


@dataclass
class Fit:
    equation: str = ""
    terms: list[str] = field(default_factory=list)
    coef: Array = field(default_factory=lambda: np.empty(0))
    se: Array = field(default_factory=lambda: np.empty(0))  # NaN where there is none
    #: STATISTICS and any others; one that is undefined is left out, with the reason in ``remarks``.
    stats: dict[str, float] = field(default_factory=dict)
    correlations: list[float] = field(default_factory=list)  # of Y with each X
    sample: str = ""
    used: Mask | None = None  # the periods or table rows estimated on
    remarks: list[str] = field(default_factory=list)  # for the Check column
    rules: list[Rule] = field(default_factory=list)
    noise: list[Noise] = field(default_factory=list)
    #: Y as typed, and what the equation gives for it wherever its terms have values.
    observed: Array | None = None
    fitted: Array | None = None
    classes: Classes | None = None
    #: Columns to add to a case table, by header.
    predictions: dict[str, Column] = field(default_factory=dict)
    #: Table rows where a blank Y is an answer, such as an alternative not chosen, and no gap for a prediction.
    answered: Mask | bool = False
    #: Whether to be fitted again with ``Spec.completed``.
    wants_completed: bool = False
    #: More keys for the JSON. A value that is slow to work out may be a function that returns it.
    extra: dict[str, Any] = field(default_factory=dict)
    #: Makers of tables for see.estimates, called only if that sheet is written.
    reports: list[Callable[[], list[Report]]] = field(default_factory=list)
    #: Tables that compare this row with others. They stand at the top of see.estimates.
    comparisons: list[Report] = field(default_factory=list)
    #: Called with the finished simulation, to add remarks or warnings about it.
    reviews: list[Callable[[Scope], None]] = field(default_factory=list)

    @property
    def t(self) -> Array:
        return self.coef / np.where(self.se > 0, self.se, np.nan)
