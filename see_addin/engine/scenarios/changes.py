"""From the rows of the scenarios sheet to changes that are known to make sense for this model."""

from dataclasses import dataclass, field
from typing import NamedTuple

from see_addin.cells import Cell, key_of
from see_addin.engine.estimation import Estimation
from see_addin.engine.model import ScenarioRow, Typed
from see_addin.engine.scenarios.stuck import report_stuck
from see_addin.engine.scenarios.values import read_value, review_value
from see_addin.engine.system import Projection, System
from see_addin.expressions.tree import Call, Variable, is_call
from see_addin.numerics.graphs import blocks, is_loop
from see_addin.options.spec import located
from see_addin.problems import Problems, SeeError, did_you_mean, listing

#: Every kind of change, with its line of help.
CHANGES = {
    "set": "Variable is Value from From to To.",
    "add": "Value is added to Variable from From to To.",
    "multiply": "Variable is multiplied by Value from From to To: 0.9 is a cut of 10%.",
    "grow": "Variable grows by Value a year from From to To, and then as in the base run.",
    "reach": "Variable goes in a straight line to Value at To, and stays there.",
    "target": "Finds the factor on Lever, phased in from From to To, that gives Variable that Value at To.",
    "target ratio": "The same, with Value as a multiple of the Based on run's: 0.7 is 30% below it.",
}
BASE = "Base run"
BASE_NAMES = ("base", "base run")
_PATHS = ("set", "grow", "reach")


class Change(NamedTuple):
    """``last`` may lie beyond the horizon. ``key`` is the variable that changes: for a target, the lever."""

    kind: str
    key: str
    first: int
    last: int
    value: float
    row: ScenarioRow
    aim: str = ""  # the variable that a target is for

    @property
    def cell(self) -> Cell:
        return self.row["value"].cell


@dataclass
class Scenario:
    name: str
    cell: Cell
    parent: str = ""  # the key of the scenario that it is based on
    parent_cell: Cell | None = None
    changes: list[Change] = field(default_factory=list)  # in the order in which they start
    sound: bool = True


def read_scenarios(estimation: Estimation, base: Projection, problems: Problems) -> dict[str, Scenario]:
    """By key, in the sheet's order. One with an error is not ``sound``."""
    rows = estimation.model.scenarios
    scenarios: dict[str, Scenario] = {}
    for row in rows:
        scenarios.setdefault(key_of(row["scenario"].text), Scenario(row["scenario"].text, row["scenario"].cell))
    reader = _Reader(estimation, base)
    for row in rows:
        scenario, found = scenarios[key_of(row["scenario"].text)], Problems()
        with found.at(row["based on"].cell):
            _read_parent(scenario, row, scenarios)
        if change := reader.change(row, found):
            with found.at(row["change"].cell):
                _refuse_clash(change, scenario)
                scenario.changes.append(change)
        for problem in found:
            problems.add(problem)
        scenario.sound &= not found.failed
    parents = {key: [scenario.parent] for key, scenario in scenarios.items()}
    for block in blocks(parents):
        scenario = scenarios[block[0]]
        if is_loop(block, parents):
            names = listing([scenarios[key].name for key in block])
            cause = f"{names} are based on each other." if len(block) > 1 else f"{names} is based on itself."
            problems.error(cause, "Leave Based on blank to start from the base run.", scenario.parent_cell)
            scenario.sound = False
        elif block[0] in BASE_NAMES:
            remedy = "The base run needs no rows. Give these changes another name."
            problems.error(f"{scenario.name} is the name of the run without changes.", remedy, scenario.cell)
            scenario.sound = False
    for scenario in scenarios.values():
        # A path would wipe out an adjustment that starts with it.
        scenario.changes.sort(key=lambda change: (change.first, change.kind not in _PATHS))
    return scenarios


def _read_parent(scenario: Scenario, row: ScenarioRow, scenarios: dict[str, Scenario]) -> None:
    typed = row["based on"]
    if not typed.text:
        return
    parent = "" if key_of(typed.text) in BASE_NAMES else key_of(typed.text)
    if parent and parent not in scenarios:
        remedy = did_you_mean(typed.text, (other.name for other in scenarios.values()))
        raise SeeError(f"{typed.text} is not a scenario.", remedy or "Leave it blank to start from the base run.")
    if scenario.parent_cell and parent != scenario.parent:
        raise SeeError(f"{scenario.name} is based on another run at {scenario.parent_cell}.", "Keep one of them.")
    scenario.parent, scenario.parent_cell = parent, typed.cell


def _refuse_clash(change: Change, scenario: Scenario) -> None:
    for other in scenario.changes:
        if change.aim and (other.aim, other.last) == (change.aim, change.last):
            raise SeeError(f"{scenario.name} has a target for that variable and period at {other.cell}.", "Keep one.")
        if change.kind in _PATHS and other.kind in _PATHS and (other.key, other.first) == (change.key, change.first):
            cause = f"{scenario.name} gives that variable another path from the same period, at {other.cell}."
            raise SeeError(cause, "Keep one of the rows, or change its From.")


class _Reader:
    def __init__(self, estimation: Estimation, base: Projection) -> None:
        system = base.system
        self.base, self.system, self.model, self.table = base, system, estimation.model, estimation.model.data
        self.names, self.identities = variable_names(estimation, system), identities(estimation)
        self.complete = all(equation.fit for equation in estimation.equations if equation.table is self.table)

    def change(self, row: ScenarioRow, problems: Problems) -> Change | None:
        """Each cell is read on its own, so that one run shows all that is wrong with the row."""
        if not any(typed.text for column, typed in row.items() if column not in ("scenario", "based on")):
            return None
        kind, key, aim, value, span = "", "", "", 0.0, (0, 0)
        with problems.at(row["change"].cell):
            kind = _kind(row["change"].text)
        aims = kind.startswith("target")
        with problems.at(row["variable"].cell):
            key = aim = self._variable(row["variable"].text, "Variable")
            if kind and not aims:
                self._refuse_identity(key)
        with problems.at(row["lever"].cell):
            if aims:
                key = self._variable(row["lever"].text, "Lever")
                self._refuse_identity(key)
            elif kind and row["lever"].text:
                raise SeeError(
                    f"Only a target has a Lever, and this change is {kind}.", "Clear one, or mend the other."
                )
        with problems.at(row["value"].cell):
            value = read_value(row["value"], kind, self.table.uncalculated_remedy)
        with problems.at(None):
            span = self._span(row, aims, problems)
        if problems.failed or not self.complete:
            return None
        if aims and (aim not in self.system.used or key not in self.system.upstream({aim}) | self._kin(aim)):
            cause = f"{self.names[aim]} does not depend on {self.names[key]}."
            problems.error(cause, "Choose a lever that the equations lead from.", row["lever"].cell)
        elif key not in self.system.used:
            moved = [(key, period) for period in range(span[0], self.table.size)]
            report_stuck(row["scenario"].text, moved, {key, *self.identities}, self.model, self.system, problems)
            if not problems.failed:
                cause = f"No forecast reads {self.names[key]}, so this row changes nothing."
                problems.warn(cause, "Change a variable that the model uses.", row["variable"].cell)
        else:
            with problems.at(row["value"].cell):
                review_value(row["value"], kind, value, aim, self.base, self.table, problems)
                return Change(kind, key, *span, value, row, aim if aims else "")
        return None

    def _kin(self, key: str) -> set[str]:
        """The shares that move a variable, if only by leaving less for another."""
        rules = self.system.rules
        families = {rules[found].family for found in self.system.upstream({key}) & rules.keys()} - {""}
        return {other for other, rule in rules.items() if rule.family in families}

    def _variable(self, text: str, header: str) -> str:
        if not text:
            raise SeeError(f"This row has no {header}.", "Type a variable's code.")
        return find_variable(text, self.names)

    def _refuse_identity(self, key: str) -> None:
        rules = self.system.rules
        if key not in self.identities or key not in rules:
            return
        inputs = dict.fromkeys(leaf.key for leaf in self.system.reads[key] if leaf.key != key)
        formula = rules[key].expression
        is_sum = isinstance(formula, Call) and is_call(formula, "+") and all(type(a) is Variable for a in formula.args)
        if inputs.keys() & rules.keys() or (is_sum and len(inputs) > 1):
            names = listing([self.names[name] for name in inputs], most=20)
            raise SeeError(
                f"{self.names[key]} is an identity of {names}, and would no longer agree with its inputs.",
                "Change an input, or give it a target with an input as the Lever.",
            )

    def _span(self, row: ScenarioRow, aims: bool, problems: Problems) -> tuple[int, int]:
        axis, actual = self.system.axis, self.system.last_actual
        horizon, start, end = axis.size - 1, row["from"], row["to"]
        first, last = actual + 1, horizon
        with problems.at(start.cell):
            first = self._periods(start)[0] if start.text else first
            if first <= actual:
                cause = f"{start.text} is history, which no scenario changes: the last actual is {axis.label(actual)}."
                raise SeeError(cause, f"Start in {axis.label(actual + 1)} or later.")
            if first > horizon:
                raise SeeError(f"The change starts after the horizon, {axis.labels[-1]}.", "Add periods to the data.")
        with located(end.cell):
            last = self._periods(end)[1] if end.text else last
            if last < first <= horizon:
                raise SeeError(f"To, {end.text}, comes before the change starts, in {axis.label(first)}.")
            if aims and last > horizon:
                raise SeeError(f"The target lies after the horizon, {axis.labels[-1]}.", "Add periods to the data.")
        return first, last

    def _periods(self, typed: Typed) -> tuple[int, int]:
        try:
            return self.system.axis.locate(typed.value)
        except SeeError as error:
            remedy = f"From and To each take one period, such as {self.system.axis.labels[-1]}."
            raise SeeError(error.problem.cause, remedy) from None


def identities(estimation: Estimation) -> set[str]:
    own = (e for e in estimation.equations if e.table is estimation.model.data)
    return {target.key for e in own if e.forecasts and e.kind == "identity" for target in e.targets}


def variable_names(estimation: Estimation, system: System) -> dict[str, str]:
    """By key, all that the data and the model have, even where a row has failed."""
    table = estimation.model.data
    names = {key: series.name for key, series in table.series.items()} | system.names
    return names | {target.key: target.name for e in estimation.equations if e.table is table for target in e.targets}


def find_variable(text: str, names: dict[str, str]) -> str:
    """The key of a variable that is named bare or in square brackets."""
    for key in (key_of(text), key_of(text.removeprefix("[").removesuffix("]"))):
        if key in names:
            return key
    remedy = did_you_mean(text, names.values()) or "Type a code from the data sheet, or a Y from the model sheet."
    raise SeeError(f"{text} is not a variable.", remedy)


def _kind(text: str) -> str:
    kind = key_of(text.replace("_", " ").replace("-", " "))
    if kind not in CHANGES:
        cause = f"{text} is not a kind of change." if text else "This row has no Change."
        raise SeeError(cause, did_you_mean(text, CHANGES) or f"The changes are {listing(list(CHANGES))}.")
    return kind
