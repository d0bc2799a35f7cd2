"""Solving each scenario after the one that it is based on."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from see_addin.engine.estimation import Estimation
from see_addin.engine.failures import report_failures
from see_addin.engine.scenarios.changes import BASE, Change, Scenario, identities, read_scenarios
from see_addin.engine.scenarios.draft import Draft
from see_addin.engine.scenarios.review import review_scenario
from see_addin.engine.scenarios.stuck import report_stuck
from see_addin.engine.scenarios.targets import MET, find_factors
from see_addin.engine.scenarios.values import whole_of
from see_addin.engine.solver import Solver
from see_addin.engine.system import Projection, System
from see_addin.expressions.evaluate import Mask, evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Coefficient, walk
from see_addin.numerics.graphs import blocks
from see_addin.problems import Problems, SeeError, listing

#: Shares that are all set may miss their whole by this much of it.
_ROUNDING = 1e-6


class Target(NamedTuple):
    """How a target came out."""

    variable: str
    period: str
    wanted: float
    reached: float
    lever: str
    factor: float
    met: bool


@dataclass
class Variant:
    """A solved scenario."""

    name: str
    projection: Projection
    draft: Draft
    targets: list[Target]


def solve_scenarios(estimation: Estimation, base: Projection, problems: Problems) -> list[Variant]:
    """In the sheet's order. The rows are checked even if the base run has failed."""
    if not estimation.model.scenarios:
        return []
    solved = {} if problems.failed else {"": Variant(BASE, base, _first_draft(estimation, base), [])}
    scenarios = read_scenarios(estimation, base, problems)
    for key, *_ in blocks({key: [scenario.parent] for key, scenario in scenarios.items()}):
        scenario, found = scenarios[key], Problems()
        if scenario.sound and scenario.parent in solved:
            with found.at(scenario.cell):
                solved[key] = _Run(estimation, scenario, solved[scenario.parent], found).solve()
        for problem in found:
            problems.add(problem)
    return [solved[key] for key in scenarios if key in solved]


def _first_draft(estimation: Estimation, base: Projection) -> Draft:
    """An identity's result may be typed out to the horizon, as by a formula on the data sheet. It must still follow."""
    system, computed = base.system, base.system.computed.copy()
    ahead = slice(system.last_actual + 1, None)
    for key in identities(estimation) & system.rules.keys():
        row, rule = system.index[key], system.rules[key]
        if not (rule.keeps_typed or computed[row, ahead].all()):
            agrees = np.isclose(evaluate(rule.expression, base), base.values[row], rtol=1e-12, atol=0)
            computed[row, ahead] |= agrees[ahead]
    if (computed != system.computed).any():
        # Where a typed value cuts a loop open, the loop may have no single solution without it.
        computed &= system.computed | ~replace(system, computed=computed).circular
    draft = Draft(replace(system, computed=computed))
    draft.stored = set(compress(system.names, (computed != system.computed).any(axis=1)))
    return draft


@dataclass
class _Run:
    estimation: Estimation
    scenario: Scenario
    parent: Variant
    problems: Problems

    def solve(self) -> Variant:
        draft, changes = self.parent.draft.further(), self.scenario.changes
        for change in changes:
            if not change.aim:
                draft.apply(change, self.parent.projection, self._is_held(change.key))
        variant = Variant(self.scenario.name, self._project(draft), draft, [])
        if targets := [change for change in changes if change.aim]:
            variant = self._meet(sorted(targets, key=lambda change: change.last), variant)
        review_scenario(
            self.scenario, variant.projection, self.parent.projection, draft.base, self.estimation, self.problems
        )
        self._report_stuck(variant)
        return variant

    def _report_stuck(self, variant: Variant) -> None:
        base = variant.draft.base
        keys, values = list(base.names), variant.projection.values[: len(base.names)]
        differs = ~np.isnan(base.known) & ~np.isclose(values, base.known, rtol=1e-11, atol=0)
        differs[:, : base.last_actual + 1] = False
        moved = [(keys[row], period) for row, period in np.argwhere(differs).tolist()]
        settled = variant.draft.cells.keys() | (identities(self.estimation) & base.rules.keys())
        report_stuck(variant.name, moved, settled, self.estimation.model, base, self.problems)

    def _is_held(self, key: str) -> bool:
        """Whether its row extends it with no rate of growth."""
        rule = self.parent.draft.base.rules.get(key)
        if rule is None or any(isinstance(leaf, Coefficient) for leaf in walk(rule.expression)):
            return False
        return any(e.kind == "extension" and e.row.y.cell == rule.cell for e in self.estimation.equations)

    def _project(self, draft: Draft) -> Projection:
        projection = Solver(draft.finish()).project()
        context = f"In {self.scenario.name}: "
        report_failures(projection, self.estimation.model.data, self.problems, context=context)
        for members in () if self.problems.failed else draft.families():
            if (broken := _broken_shares(draft, members, projection.system, projection.values)).any():
                names = listing([draft.names[key] for key in members])
                self.problems.error(
                    f"{context}{names} cannot add up to their whole in "
                    f"{projection.axis.describe(np.flatnonzero(broken).tolist())}, unless one is negative.",
                    "Change them by less, and leave at least one to take up the rest. Values are in their own units.",
                    max(draft.cells[key] for key in members),
                )
        self.problems.refuse([problem for problem in self.problems if problem.severity == "error"])
        return projection

    def _meet(self, targets: list[Change], start: Variant) -> Variant:
        def with_factors(factors: list[Coefficient]) -> Draft:
            draft = start.draft.further()
            for change, factor in zip(targets, factors):
                draft.phase_in(change, factor)
            return draft

        unknowns = [Coefficient(1.0) for _ in targets]
        trial = with_factors(unknowns)
        system = trial.finish()
        solver, rows = Solver(system), [system.index[change.aim] for change in targets]
        periods = [change.last for change in targets]
        wanted = np.array([self._wanted(change, start.projection) for change in targets])
        sizes = np.where(wanted, np.abs(wanted), np.abs(start.projection.values[rows, periods]) + 1e-300)
        ceilings = {
            change.key: whole_of(change.key, start.projection, self.estimation.model.data) for change in targets
        }

        def misses(factors: Array) -> Array:
            known = np.broadcast_to(system.known[:, :, None], (*system.known.shape, factors.shape[1]))
            values = solver.run(known, dict(zip(unknowns, factors)), persist=False)
            failed = np.isnan(values[system.computed]).any(axis=0)
            for members in trial.families():
                failed |= _broken_shares(trial, members, system, values).any(axis=0)
            for key, ceiling in ceilings.items():
                failed |= (values[system.index[key]] > ceiling * (1 + 1e-12)).any(axis=0)
            with np.errstate(all="ignore"):
                return np.where(failed, np.nan, (values[rows, periods] - wanted[:, None]) / sizes[:, None])

        factors = find_factors(misses, len(targets)).tolist()
        draft = with_factors([Coefficient(factor) for factor in factors])
        variant = replace(start, projection=self._project(draft), draft=draft, targets=[])
        aims = {change.aim for change in targets}
        draft.stored |= system.upstream(aims) | self.parent.projection.system.upstream(aims)
        for change, value, size, factor in zip(targets, wanted.tolist(), sizes.tolist(), factors):
            reached = float(variant.projection.column(change.aim)[change.last])
            name, period, lever = system.names[change.aim], system.axis.label(change.last), system.names[change.key]
            variant.targets.append(
                Target(name, period, value, reached, lever, factor, abs(reached - value) <= MET * size)
            )
            if not variant.targets[-1].met:
                self.problems.warn(
                    f"In {self.scenario.name}: the target of {value:.6g} for {name} in {period} is out of reach. "
                    f"The nearest is {reached:.6g}, with {lever} multiplied by {round(factor, 6):.4g}.",
                    "The scenario shows that. Add other changes to it, or choose another lever or value.",
                    change.cell,
                )
        return variant

    def _wanted(self, change: Change, start: Projection) -> float:
        if np.isnan(start.column(change.aim)[change.last]):
            cause = f"{start.system.names[change.aim]} has no value in {start.axis.label(change.last)}."
            raise SeeError(cause, "Choose a variable that the model forecasts.", change.row["variable"].cell)
        if change.kind == "target":
            return change.value
        return change.value * float(self.parent.projection.column(change.aim)[change.last])


def _broken_shares(draft: Draft, members: list[str], system: System, values: Array) -> Mask:
    """The periods, and trials, in which one of these shares is negative or they miss their whole."""
    shares = values[[system.index[key] for key in members]]
    whole = values[[system.index[draft.shares[key].key] for key in members]].sum(axis=0)
    broken = (shares < -1e-12 * np.abs(whole)).any(axis=0)
    broken |= np.abs(shares.sum(axis=0) - whole) > _ROUNDING * np.abs(whole)
    broken[: system.last_actual + 1] = False
    return broken
