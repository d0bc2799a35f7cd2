"""Rows that start from the residual of a period in which one of their drivers is already a forecast."""

from dataclasses import replace

import numpy as np

from see_addin.engine.estimation import Estimation, fit_equation
from see_addin.engine.simulation import build_system
from see_addin.engine.solver import Solver
from see_addin.problems import Problems

#: One such row may drive another, which is then right a round later.
MOST_ROUNDS = 5


def refit_ragged(estimation: Estimation, problems: Problems) -> None:
    """Simulate the drivers up to the last actual period, and fit those rows again with that at hand."""
    waiting = [equation for equation in estimation.equations if equation.fit and equation.fit.wants_completed]
    for _ in range(min(len(waiting), MOST_ROUNDS)):
        system = build_system(estimation, Problems())  # the simulation proper reports what is wrong
        history = np.arange(system.axis.size) <= system.last_actual
        completed = Solver(replace(system, computed=system.computed & np.isnan(system.known) & history)).project()
        for equation in waiting:
            assert equation.spec
            equation.spec.completed = completed
            fit_equation(equation, problems)
