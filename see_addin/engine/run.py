"""The stages of a run, in order."""

from dataclasses import dataclass, field
from typing import Literal

from see_addin.engine.backtest import Backtest, backtest, held_out
from see_addin.engine.draws import MOST_DRAWS, Bands, draw_bands
from see_addin.engine.estimation import Estimation, estimate, finish_together
from see_addin.engine.highlights import Highlights, choose_highlights
from see_addin.engine.model import Model
from see_addin.engine.plausibility import review_forecasts, review_history
from see_addin.engine.ragged import refit_ragged
from see_addin.engine.scenarios.solving import Variant, solve_scenarios
from see_addin.engine.simulation import simulate
from see_addin.engine.system import Projection
from see_addin.problems import Problems

Stage = Literal["check", "solve", "run"]


@dataclass
class Analysis:
    estimation: Estimation
    base: Projection | None = None  # None for a case table, and after Model Solve
    scenarios: list[Variant] = field(default_factory=list)
    highlights: Highlights | None = None
    bands: Bands | None = None
    backtest: Backtest | None = None


def analyse(model: Model, stage: Stage, problems: Problems) -> Analysis:
    """Model Check tries the simulation too, as only that shows every error. The results hold if none is found."""
    analysis = Analysis(estimate(model, problems, checking=stage == "check"))
    estimation = analysis.estimation
    if not problems.failed:
        refit_ragged(estimation, problems)
        review_history(estimation, problems)
    finish_together(estimation.equations)
    if stage != "solve" and estimation.last_actual is not None:
        analysis.base = simulate(estimation, problems)
        if not problems.failed:
            review_forecasts(estimation, analysis.base, problems)
        _look_ahead(analysis, analysis.base, stage, problems)
    elif not model.data.axis:
        _refuse_outlook(model, problems)
    return analysis


def _look_ahead(analysis: Analysis, base: Projection, stage: Stage, problems: Problems) -> None:
    """Model Check reads the settings for draws and the backtest, but spares their work."""
    estimation, settings = analysis.estimation, analysis.estimation.model.settings
    analysis.scenarios = solve_scenarios(estimation, base, problems)
    analysis.highlights = choose_highlights(estimation, base.system, problems)
    draws, periods = 0, range(0)
    with problems.at(None):
        draws = settings.whole_number("draws", MOST_DRAWS)
    with problems.at(None):
        periods = held_out(estimation)
    if stage == "run" and draws and not problems.failed:
        with problems.at(None):
            analysis.bands = draw_bands(estimation, base, draws, problems)
    if stage == "run" and periods and not problems.failed:
        analysis.backtest = backtest(estimation, base.system, periods, problems)


def _refuse_outlook(model: Model, problems: Problems) -> None:
    needs = "a time axis, and the data sheet is a table of cases."
    if model.scenarios:
        remedy = "Add the cases to predict as rows of the table, with Y left blank."
        problems.error(f"Scenarios need {needs}", remedy, model.scenarios[0]["scenario"].cell)
    for name, remedy in (
        ("draws", "For a mixed logit, use $DRAWS."),
        ("backtest", "Use $CV to test a model of cases."),
    ):
        if model.settings.text(name) not in ("", "0"):
            problems.warn(f"{name} is not used: it needs {needs}", remedy, model.settings.cell(name))
