"""Scenarios, targets, bands and the backtest as plain data, for frames and the JSON. No analysis gives none."""

from typing import Any

from see_addin.engine.draws import PERCENTILES
from see_addin.engine.run import Analysis
from see_addin.engine.system import Projection
from see_addin.expressions.evaluate import Column
from see_addin.sheets.outputs.simulation import shown_variables


def paths(analysis: Analysis, projection: Projection) -> dict[str, Column]:
    """By name, without the rows that a scenario adds for its own workings."""
    assert analysis.base
    added = projection.system.names.keys() - analysis.base.system.names.keys()
    shown = shown_variables(analysis.estimation, projection)
    return {variable.name: variable.values for key, variable in shown.items() if key not in added}


def scenarios(analysis: Analysis | None) -> dict[str, dict[str, Column]]:
    return {variant.name: paths(analysis, variant.projection) for variant in analysis.scenarios} if analysis else {}


def targets(analysis: Analysis | None) -> list[dict[str, Any]]:
    variants = analysis.scenarios if analysis else []
    return [{"scenario": variant.name, **target._asdict()} for variant in variants for target in variant.targets]


def bands(analysis: Analysis | None) -> dict[str, dict[str, Column]]:
    if not (analysis and analysis.base and analysis.bands):
        return {}
    by_variable = zip(analysis.base.system.names.values(), analysis.bands.values.swapaxes(0, 1))
    return {name: dict(zip(PERCENTILES, own)) for name, own in by_variable}


def backtest(analysis: Analysis | None) -> dict[str, Any]:
    if not (analysis and analysis.base and (test := analysis.backtest)):
        return {}
    return {
        "periods": [analysis.base.axis.label(period) for period in test.periods],
        "variables": {
            score.name: {
                **score.errors._asdict(),
                **{f"trend_{name}": value for name, value in score.trend_errors._asdict().items()},
                "actual": score.actual,
                "forecast": score.forecast,
                "trend": score.trend,
            }
            for score in test.scores
        },
        "rivals": [
            {"variable": name, "row": equation.row.number, "in_use": equation.forecasts, "rank": rank}
            | errors._asdict()
            for name, equation, errors, rank in test.rivals
        ],
    }
