"""The stages of a run, in order."""

from dataclasses import dataclass
from typing import Literal

from see_addin.engine.estimation import Estimation, estimate
from see_addin.engine.model import Model
from see_addin.engine.plausibility import review_forecasts, review_history
from see_addin.engine.simulation import simulate
from see_addin.engine.system import Projection
from see_addin.problems import Problems

Stage = Literal["check", "solve", "run"]


@dataclass
class Analysis:
    estimation: Estimation
    base: Projection | None = None  # None for a case table, and after Model Solve


def analyse(model: Model, stage: Stage, problems: Problems) -> Analysis:
    """Model Check tries the simulation too, as only that shows every error. The results hold if none is found."""
    analysis = Analysis(estimate(model, problems, checking=stage == "check"))
    estimation = analysis.estimation
    if not problems.failed:
        review_history(estimation, problems)
    if stage != "solve" and estimation.last_actual is not None:
        analysis.base = simulate(estimation, problems)
        if not problems.failed:
            review_forecasts(estimation, analysis.base, problems)
    return analysis
