"""Estimating the model's rows again on a shorter history, which some dummies and samples lie beyond."""

from dataclasses import replace

import numpy as np

from see_addin.cells import key_of
from see_addin.engine.equations import Equation
from see_addin.engine.estimation import Estimation, estimate, fit_equation
from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.functions import Array
from see_addin.options import sample
from see_addin.options.design import fixed_values
from see_addin.options.results import Rule
from see_addin.options.spec import Spec
from see_addin.problems import Problems, SeeError, count, listing


def refit(estimation: Estimation, wanted: list[Equation], held: range, problems: Problems) -> list[list[Rule]]:
    """The rules of each wanted equation, from history before the held periods; none if it cannot be estimated."""
    model = estimation.model
    rows = [equation.row for equation in estimation.equations if equation.table is model.data]
    shorter = estimate(replace(model, rows=rows), Problems(), last_actual=held.start - 1)
    by_cell = {equation.row.y.cell: equation for equation in shorter.equations}
    equations = [by_cell[equation.row.y.cell] for equation in wanted]
    for equation in equations:
        if equation.fit is None:
            _mend(equation, held, problems)
    return [equation.fit.rules if equation.fit else [] for equation in equations]


def _mend(equation: Equation, held: range, problems: Problems) -> None:
    """Leave out the terms that do not vary yet and, if that is not enough, move the sample back."""
    spec, row, causes = equation.spec, equation.row, Problems()
    assert spec and spec.frame.axis
    for attempt in [spec, _moved_back(spec, len(held))] if spec.has("SAMPLE") else [spec]:
        causes = Problems()
        with causes.at(None):
            equation.spec = _without_constants(attempt)
            fit_equation(equation, causes)
        if equation.fit and equation.spec:
            dropped = [entry.text for entry in row.x if entry not in equation.spec.row.x]
            done = [f"without {listing(dropped)}, which that history says nothing of"] * bool(dropped)
            done += [f"with its $SAMPLE moved back by {count(len(held), 'period')}"] * (attempt is not spec)
            how = f"on {equation.fit.sample}, {' and '.join(done)}"
            problems.note(f"The backtest estimates {row.y.text} {how}.", cell=row.y.cell)
            return
    fate = "is not ranked" if equation.has("TRY") else "keeps its actual values, which flatters what depends on it"
    problems.warn(
        f"The backtest cannot estimate {row.y.text} on history up to {spec.frame.axis.label(held.start - 1)}, "
        f"so it {fate}. {next(iter(causes)).cause}",
        "Leave out fewer periods.",
        row.y.cell,
    )


def _moved_back(spec: Spec, periods: int) -> Spec:
    axis = spec.axis("SAMPLE")
    spans = [(min(first, axis.size), min(last, axis.size)) for first, last in map(axis.span, spec.arguments["SAMPLE"])]
    moved = ["..".join(axis.label(max(end - periods, 0)) for end in span) for span in spans]
    return replace(spec, arguments=spec.arguments | {"SAMPLE": moved})


def _without_constants(spec: Spec) -> Spec:
    """The row without those terms and instruments that keep one value throughout its sample."""
    columns = {entry.text: _values(spec, entry.text) for entry in spec.row.x}
    known = [values for values in (_values(spec, spec.row.y.text), *columns.values()) if values is not None]
    used = sample.wanted(spec) & ~np.isnan(sum(known, np.zeros(spec.frame.size)))

    def is_idle(values: Array | None) -> bool:
        if values is None or used.sum() < 2:
            return False
        return not values[used].any() or (not spec.has("NC") and np.ptp(values[used]) == 0)

    imposed = fixed_values(spec)
    idle = [entry for entry in spec.row.x if entry not in imposed and is_idle(columns[entry.text])]
    headers = {key_of(entry.header) for entry in idle}
    arguments = {code: texts for code, texts in spec.arguments.items() if code != "EXPECT"}
    if spec.has("IV"):
        kept = [text for text in arguments["IV"] if key_of(text) not in headers and not is_idle(_values(spec, text))]
        arguments["IV"] = kept
    return replace(spec, row=replace(spec.row, x=[e for e in spec.row.x if e not in idle]), arguments=arguments)


def _values(spec: Spec, text: str) -> Array | None:
    """None for what is not one column of numbers, such as a category or a list of shares."""
    try:
        return evaluate(spec.parse(text), spec.frame)
    except SeeError:
        return None
