"""Model Solve: fill history, then estimate every equation on it."""

from dataclasses import dataclass

import numpy as np

from see_addin.engine.equations import Equation, read_equations
from see_addin.engine.history import fill_cases, fill_series, find_last_actual, history_rules
from see_addin.engine.model import Model
from see_addin.expressions.evaluate import present
from see_addin.expressions.tree import variables
from see_addin.options.registry import registry
from see_addin.problems import Problems, SeeError
from see_addin.progress import track
from see_addin.tables.frame import Frame


@dataclass
class Estimation:
    model: Model
    equations: list[Equation]
    #: Each table that a row uses, by sheet, with its history filled.
    frames: dict[str, Frame]

    @property
    def history(self) -> Frame:
        return self.frames[self.model.data.grid.name]

    @property
    def last_actual(self) -> int | None:
        """None for a case table, or if it could not be settled."""
        return self.history.last


def estimate(model: Model, problems: Problems, checking: bool = False, last_actual: int | None = None) -> Estimation:
    """Go as far with every row as its errors allow. ``last_actual`` overrides the workbook's."""
    equations = read_equations(model, problems)
    frames = {model.data.grid.name: Frame(model.data, problems)}
    frames |= {equation.table.grid.name: equation.spec.frame for equation in equations if equation.spec}
    for equation in equations:
        if equation.kind == "identity":
            fit_equation(equation, problems)
    for frame in frames.values():
        own = [equation for equation in equations if equation.table is frame.table]
        if frame.axis:
            with problems.at(None):
                frame.last = find_last_actual(own, frame, model.settings) if last_actual is None else last_actual
            frame.columns.clear()
        (fill_series if frame.axis else fill_cases)(history_rules(own), frame)
    # A row that waits on a failed identity would only echo its error.
    lost = {target.key for e in equations if e.fit is None and e.kind in ("", "identity") for target in e.targets}
    lost = _downstream(lost, equations) if problems.failed else lost
    for equation in track([equation for equation in equations if equation.kind != "identity"], "Estimating"):
        if equation.spec and not _waits(equation, lost):
            equation.spec.checking = checking
            fit_equation(equation, problems)
    return Estimation(model, equations, frames)


def finish_together(equations: list[Equation]) -> None:
    """Cross-validate and rank. This adds to the fits, so it comes once they are final."""
    rows = [(equation.spec, equation.fit) for equation in equations if equation.spec and equation.fit]
    hooks = {code: option.together for code, option in registry().items() if option.together}
    for hook in dict.fromkeys(hooks.values()):
        with np.errstate(all="ignore"):
            hook([(spec, fit) for spec, fit in rows if hook in map(hooks.get, spec.arguments)])


def fit_equation(equation: Equation, problems: Problems) -> None:
    spec = equation.spec
    assert spec
    with problems.at(equation.row.option.cell), np.errstate(all="ignore"):
        fit = spec.fit()
        for code in spec.arguments:
            if after := registry()[code].after:
                after(spec, fit)
        equation.fit = fit


def _downstream(lost: set[str], equations: list[Equation]) -> set[str]:
    rules = history_rules(equations)
    reads = {key: {leaf.key for leaf in variables(rule.expression)} for key, rule in rules.items()}
    while more := {key for key, inputs in reads.items() if inputs & lost} - lost:
        lost |= more
    return lost


def _waits(equation: Equation, lost: set[str]) -> bool:
    spec = equation.spec
    if not lost or spec is None:
        return False
    try:
        nodes = [*equation.targets, *(spec.parse(entry.text) for entry in spec.row.x)]
        return any(v.key in lost and not present(spec.frame.column(v.key)).any() for n in nodes for v in variables(n))
    except SeeError:
        return False  # estimating it will report this
