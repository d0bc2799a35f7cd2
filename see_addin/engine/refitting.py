"""Estimating the model's rows again on a shorter history, which some dummies and samples lie beyond."""

from dataclasses import replace

from see_addin.engine.equations import Equation
from see_addin.engine.estimation import Estimation, estimate, fit_equation
from see_addin.options.idle import without_idle_terms
from see_addin.options.results import Rule
from see_addin.options.spec import Spec
from see_addin.problems import Problems, count, listing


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
    spec, row = equation.spec, equation.row
    assert spec and spec.frame.axis
    for attempt in [spec, _moved_back(spec, len(held))] if spec.has("SAMPLE") else [spec]:
        causes = Problems()
        with causes.at(None):
            equation.spec = without_idle_terms(attempt)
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
